"""The viewer in a real, headless Chromium, or in Firefox."""

import base64
import contextlib
import io
import os
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
from harness import ROOT, eventually, skip_without
from PIL import Image
from programs import tool
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.firefox.service import Service as FirefoxService

SIZE = 1400, 620
# Without a GPU every pixel is dear, so the page gets a quarter of them.
FLAGS = ["--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic",
         "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--no-proxy-server", "--disable-gpu-compositing", "--force-device-scale-factor=0.5",
         "--window-size={},{}".format(*SIZE)]


class Page(contextlib.ExitStack):
    def __init__(self):
        super().__init__()
        if not (ROOT / "client/web/node_modules").exists():
            skip_without("client/web/node_modules")
        self.driver = self.start()
        self.callback(self.driver.quit)

    def start(self):
        driver = shutil.which("chromedriver") or skip_without("chromedriver")
        options = webdriver.ChromeOptions()
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        return webdriver.Chrome(service=Service(driver), options=options)

    def forget(self, server):
        """Leaves the page, and drops what it stored, since a later server may get the same port."""
        self.driver.get("about:blank")
        self.driver.execute_cdp_cmd("Storage.clearDataForOrigin",
                                    {"origin": f"http://{server.http_address}", "storageTypes": "all"})

    @contextlib.contextmanager
    def window(self, width, height):
        self.driver.set_window_size(width, height)
        try:
            yield
        finally:
            self.driver.set_window_size(*SIZE)

    def open(self, url):
        self.driver.get("about:blank")
        self.errors()
        self.driver.get(url)
        self.settle()

    def __getitem__(self, selector):
        eventually(lambda: self.all(selector))
        return self.all(selector)[0]

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def state(self):
        return self["#status"].get_attribute("data-state")

    def settle(self):
        """Waits until the server has seen the draft, and the picture shows all that it has sent."""
        calm = []
        eventually(lambda: calm.append(self.is_calm()) or calm[-3:] == [True] * 3)

    def is_calm(self):
        return self.driver.execute_async_script("""
            const find = (id) => document.getElementById(id);
            setTimeout(() => arguments[0](find("status").dataset.state === "ready" &&
                                          find("draft-state").ariaBusy !== "true"), 120)""")

    def picture(self):
        top, bottom, left, right, *size = self.run("""
            const box = document.getElementById("scene").getBoundingClientRect();
            return [box.top, box.bottom, box.left, box.right, innerWidth, innerHeight].map(Math.round)""")
        screen = Image.open(io.BytesIO(self.driver.get_screenshot_as_png()))
        return np.array(screen.convert("RGB").resize(size, Image.NEAREST), int)[top:bottom, left:right]

    def share(self, channel):
        """The share of the picture in which red, green or blue is far above the other two."""
        pixels = self.picture()
        index = "rgb".index(channel)
        return (pixels[..., index] > np.delete(pixels, index, 2).max(2) + 45).mean()

    def click_ground(self, right=0, down=0):
        """Clicks this many pixels from the middle of the picture."""
        self.mouse().move_to_element_with_offset(self["#scene"], right, down).click().perform()

    def double_click_ground(self, right, down):
        """Says which click is the second. The driver would go by its clock, and so see two clicks in a slow frame."""
        x, y = self.middle("#scene")
        for count in (1, 2):
            for change in ("mousePressed", "mouseReleased"):
                event = {"type": change, "x": x + right, "y": y + down, "button": "left", "clickCount": count}
                self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def middle(self, selector):
        self[selector]
        return self.run("""const box = document.querySelector(arguments[0]).getBoundingClientRect();
                           return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round)""", selector)

    def drag(self, selector, right, down):
        # By its place, since the page may rebuild the element at any time.
        x, y = self.middle(selector)
        mouse = self.mouse()
        mouse.w3c_actions.pointer_action.move_to_location(x, y).pointer_down().move_by(right, down).pointer_up()
        mouse.perform()

    def stroke(self, *spots, until=lambda: True):
        """Drags through spots that are counted from the middle of the picture, and holds on until a condition."""
        mouse = self.mouse().move_to_element_with_offset(self["#scene"], *spots[0]).click_and_hold()
        for spot in spots[1:]:
            mouse.move_to_element_with_offset(self["#scene"], *spot)
        mouse.perform()
        eventually(until)
        self.mouse().release().perform()

    def press(self, key, modifier):
        self.mouse().key_down(modifier).send_keys(key).key_up(modifier).perform()

    def hold(self, key, until):
        self.mouse().key_down(key).perform()
        eventually(until)
        self.mouse().key_up(key).perform()

    def answer(self, choice):
        """Presses a button of the dialog that the page puts up, and gives what that said."""
        path = f"//dialog[@open]//button[text()='{choice}']"
        eventually(lambda: self.driver.find_elements("xpath", path))
        text = self["dialog.ask[open]"].text
        self.driver.find_element("xpath", path).click()
        return text

    def drop(self, path):
        self.run("""const files = new DataTransfer();
                    const bytes = Uint8Array.from(atob(arguments[0]), (letter) => letter.charCodeAt(0));
                    files.items.add(new File([bytes], arguments[1]));
                    document.getElementById("scene").dispatchEvent(
                        new DragEvent("drop", { dataTransfer: files, bubbles: true, cancelable: true }))""",
                 base64.b64encode(path.read_bytes()).decode(), path.name)

    def download(self, selector):
        """The file that a click saves."""
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})
        self[selector].click()
        eventually(lambda: [path.suffix for path in folder.iterdir()] in ([".zip"], [".toml"]))
        return next(folder.iterdir())

    def publish(self):
        self.settle()
        self["#publish"].click()
        self.await_published()

    def await_published(self):
        eventually(lambda: self["#draft-state"].text == "Published")

    def stamp(self, shape, right=0, down=0):
        self["#tool-stamp"].click()
        self[f"#stamps [value='{shape}']"].click()
        self.click_ground(right, down)
        eventually(lambda: not self.all("#stamps"))

    def mouse(self):
        return webdriver.ActionChains(self.driver, duration=0)

    def choose(self, selector, value):
        self[f"{selector} option[value='{value}']"]
        self.run("""const menu = document.querySelector(arguments[0]);
                    menu.value = arguments[1];
                    menu.dispatchEvent(new Event("change"))""", selector, value)

    def select_item(self, label):
        eventually(lambda: label in self["#items"].text)
        self.run("""[...document.querySelectorAll(".head button")]
                        .find((one) => one.textContent.startsWith(arguments[0])).click()""", label)

    def recipe(self):
        return self["#toml"].get_property("value")

    def set_recipe(self, text):
        self.run("""const area = document.getElementById("toml");
                    area.value = arguments[0];
                    area.dispatchEvent(new Event("input"))""", text)

    def layers(self):
        return tomllib.loads(self.recipe())["height"]

    def notice(self):
        return self["#notice"].text

    def link(self):
        return dict(parse_qsl(self.run("return location.hash.slice(1)")))

    def eye(self):
        return np.array(self.link()["at"].split(","), float)

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]


class Firefox(Page):
    def start(self):
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr") or skip_without("firefox-esr")
        options.set_preference("webgl.force-enabled", True)
        options.set_preference("network.proxy.type", 0)
        # Without a display it has no WebGL.
        display = self.enter_context(subprocess.Popen([tool("Xvfb"), "-displayfd", "1", "-screen", "0", "1500x800x24"],
                                                      stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True))
        self.callback(display.terminate)
        service = FirefoxService(tool("geckodriver"), log_path=os.devnull,
                                 env={**os.environ, "DISPLAY": f":{display.stdout.readline().strip()}"})
        driver = webdriver.Firefox(service=service, options=options)
        driver.set_window_size(*SIZE)
        return driver

    def errors(self):
        """Its driver keeps no log."""
