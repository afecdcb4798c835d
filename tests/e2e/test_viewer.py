"""Looking at worlds in the browser, and changing their recipes."""

import json
import tomllib
from urllib.parse import quote

import numpy as np
import pytest
from browser import Firefox
from callers import ADMIN, WITH_TOKENS, Caller
from harness import HILLS, SLOW, cli, eventually
from listener import as_if_remote, listener
from meadow import LINK, MEADOW, NAME, published_edits, published_height, put, run_in_node
from PIL import Image
from selenium.webdriver import Keys
from viewer import slow_joiner


def test_changes_to_a_recipe_keep_the_rest_of_its_text():
    run_in_node("toml_document")


@pytest.mark.parametrize("cells", [64, 512])
def test_compact_tiles_decode_as_plain_ones_do(serve, cells):
    run_in_node("unpack", f"http://{serve(recipes=[HILLS.replace('= 64', f'= {cells}')]).http_address}/")


def test_it_draws_the_ground_with_nothing_from_other_hosts(page, meadow):
    assert page.share("g") > 0.8
    loaded = page.run("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert loaded and all(url.startswith(f"http://{meadow.http_address}/") for url in loaded)
    assert page.errors() == []


def test_a_slider_changes_a_preview_and_publishing_keeps_the_comments(page, other, meadow):
    page["#edit"].click()
    page.select_item(NAME)
    page.drag("[data-key=height] [type=range]", 40, 0)
    eventually(lambda: page.share("r") > 0.8)
    height = page.layers()[0]["height"]
    assert height > 15 and published_height(meadow) == 10 and other.share("r") == 0
    assert [world["name"] for world in json.loads(meadow.http("/v1/worlds")[1])["worlds"]] == ["meadow"]

    page["#publish"].click()
    eventually(lambda: other.share("r") > 0.8)
    assert published_height(meadow) == pytest.approx(height, abs=1e-3)
    eventually(lambda: other.recipe() == MEADOW.replace("height = 10 ", f"height = {height} "))
    assert page.errors() == []


def test_a_stamp_is_placed_shaped_and_published(page, other, meadow):
    page["#edit"].click()
    page.choose("#add-height", "erosion")
    page["[data-key=strength] [type=number]"].send_keys("0\t")
    page["#tool-stamp"].click()
    page.click_ground()
    placed = page.layers()[1]
    assert [layer["type"] for layer in page.layers()] == ["constant", "stamp", "erosion"]
    assert np.hypot(*placed["center"]) < 20
    for handle, right, down in [(".move", 30, 0), (".scale", 25, 25), (".turn", 60, 0)]:
        page.settle()
        page.drag(f"#markers {handle}", right, down)
    shaped = page.layers()[1]
    assert shaped["center"][0] > placed["center"][0] + 15
    assert shaped["size"] > placed["size"] and shaped["rotation"] > 10
    page["#undo"].click()
    eventually(lambda: "rotation" not in page.layers()[1])
    assert page.layers()[1] | {"rotation": shaped["rotation"]} == shaped
    eventually(lambda: page.share("r") > 0.01)
    assert other.share("r") == 0

    page["#publish"].click()
    eventually(lambda: other.share("r") > 0.005)
    assert published_height(meadow, *shaped["center"]) > 15
    assert page.errors() == []


def test_live_edits_reach_a_second_page_at_once(page, other, meadow):
    page["#edit"].click()
    page["#live"].click()
    page["#tool-stamp"].click()
    page.click_ground()
    eventually(lambda: other.share("r") > 0.005)
    page["#tool-river"].click()
    for right in (-150, 0, 150):
        page.click_ground(right, 130)
    page.mouse().send_keys(Keys.ENTER).perform()
    eventually(lambda: len(published_edits(meadow)) == 2)
    assert page.recipe() == MEADOW
    page["#undo"].click()
    page["#undo"].click()
    eventually(lambda: other.share("r") == 0)


def test_an_error_shows_at_its_line_and_a_draft_outlives_a_reload(page):
    page["#edit"].click()
    page["#toml"].send_keys("colour = 1")
    line = str(MEADOW.count("\n") + 1)
    eventually(lambda: f'Line {line}: surface.colour: unknown key; did you mean "color"' in page["#problems"].text)
    assert page["#gutter .error"].get_property("textContent") == line
    assert not page["#publish"].is_enabled()
    page.driver.refresh()
    eventually(lambda: page.recipe() == MEADOW + "colour = 1")
    page["#discard"].click()
    page.answer("Discard")
    eventually(lambda: page["#problems"].text == "" and page.recipe() == MEADOW)


def test_a_new_change_ends_what_could_be_redone(page, meadow):
    page["#edit"].click()
    page["#live"].click()
    page["#tool-stamp"].click()
    page.click_ground()
    eventually(lambda: published_height(meadow) > 10)
    page["#undo"].click()
    eventually(lambda: published_height(meadow) == 10)
    page["#toml"].send_keys("#")
    assert not page["#redo"].is_enabled()
    page.press("y", Keys.CONTROL)
    page["#undo"].click()
    eventually(lambda: page.recipe() == MEADOW)
    assert published_height(meadow) == 10


def test_a_table_that_has_been_moved_is_the_one_that_its_controls_change(page):
    page["#edit"].click()
    page.select_item("raised")
    page["#toml"].send_keys("#")
    page["[title='Move up']"].click()
    page["[data-key=where] input"].send_keys(Keys.CONTROL, "a", Keys.NULL, "{ slope = [5, 90] }\t")
    assert tomllib.loads(page.recipe())["surface"] == [
        {"name": "raised", "color": "#c02020", "where": {"slope": [5, 90]}}, {"name": "grass", "color": "#208020"}]
    assert page.errors() == []


def test_overlays_paths_and_a_link_that_brings_them_back(page, pages):
    plain = page.picture()
    page.choose("#overlay", "biomes")
    eventually(lambda: page.share("b") > 0.8)
    assert page["#legend"].text == "heath"
    page.run("arguments[0].selectedIndex = 2; arguments[0].onchange()", page["#overlay"])
    eventually(lambda: 0.02 < page.share("r") < 0.3)
    assert page.run("return document.images.length") == 0 and NAME in page["#legend"].text
    page["#tool-route"].click()
    page.click_ground(-100)
    page.click_ground(100)
    eventually(lambda: "The path is" in page["#notice"].text and page.all("#markers .route"))

    page["#tool-fly"].click()
    for switch in ("#borders", "#navmesh"):
        page.settle()
        before = page.picture()
        page[switch].click()
        eventually(lambda: (np.abs(page.picture() - before).max(2) > 40).mean() > 0.01)
    page.drag("#scene", 80, 30)
    eventually(lambda: "at=0,260,300" not in page.driver.current_url and "navmesh" in page.driver.current_url)
    assert quote(f"mask:{NAME}", safe="") in page.driver.current_url
    pages[1].open(page.driver.current_url)
    page.settle()
    shown = page.picture()
    assert np.abs(pages[1].picture() - shown)[60:].mean() < np.abs(plain - shown)[60:].mean() / 4


def test_it_says_when_the_server_is_gone_and_comes_back_by_itself(page, meadow, serve):
    meadow.stop()
    eventually(lambda: page.state() == "disconnected")
    serve("--http", meadow.http_address, recipes=[MEADOW.replace("height = 10 ", "height = 20 ")])
    eventually(lambda: page.state() == "ready" and page.share("r") > 0.8)


def test_it_says_when_it_waits_and_lists_worlds_past_the_first_page(pages, serve):
    server = serve("--threads", 1, recipes=[MEADOW, SLOW])
    for index in range(260):
        Caller(server)("ForkWorld", name=f"copy {index}")
    page = pages[0]
    with slow_joiner(server):
        page.driver.get(f"http://{server.http_address}/{LINK}")
        eventually(lambda: "behind 1 more" in page["#status"].text)
    page.settle()
    eventually(lambda: len(page.all("#world option")) == 262)
    page.driver.get("about:blank")


def test_a_new_island_takes_every_kind_of_layer_and_a_forest(pages, serve):
    server, page = serve(recipes=[MEADOW]), pages[0]
    page.open(f"http://{server.http_address}/{LINK}")
    page["#new"].click()
    page["#new-name"].send_keys("Île 1")
    page["#new-size"].clear()
    page["#new-size"].send_keys("1")
    page["#new-create"].click()
    eventually(lambda: "Île 1" in page.driver.title and 'name = "Île 1"' in page.recipe())
    page.settle()
    for kind in page.run("return [...document.getElementById('add-height').options].slice(1).map((o) => o.value)"):
        if kind != "erosion":
            page.choose("#add-height", kind)
            eventually(lambda: page["#draft-state"].get_attribute("aria-busy") == "false")
            assert page.all("#problems .error") == [], page["#problems"].text
            page["#undo"].click()
    page.choose("#add-biome", "forest")
    page.drag("#markers .move", 40, 0)
    assert tomllib.loads(page.recipe())["biome"][1]["where"]["circle"]["center"][0] > 20
    assert page.errors() == []
    page.driver.get("about:blank")


def test_a_token_opens_what_it_may(pages, serve):
    server = serve(recipes=[MEADOW], env=WITH_TOKENS)
    page, reader = pages[0], Caller(server, ADMIN).mint(meadow="read")

    def enter(token):
        eventually(page["#secret"].is_displayed)
        page["#secret"].clear()
        page["#secret"].send_keys(token, Keys.ENTER)

    def sign_in(token):
        page.run("window.before = true")
        enter(token)
        eventually(lambda: not page.run("return window.before"))
        page.settle()

    page.driver.get(f"http://{server.http_address}/{LINK}")
    enter("a-guess")
    assert not page["#tunnel"].is_displayed()
    eventually(lambda: "unknown" in page["#sign-in-error"].text)
    sign_in(reader.token)
    assert page.share("g") > 0.3 and not page["#edit"].is_displayed() and not page["#new"].is_displayed()
    assert reader.token not in page.driver.current_url and page.recipe() == ""

    Caller(server, ADMIN)("RevokeToken", id=reader.id)
    sign_in(ADMIN)
    page["#edit"].click()
    eventually(lambda: page.recipe() == MEADOW)
    assert page["#new"].is_displayed()
    page.driver.get("about:blank")


def test_a_token_goes_neither_in_clear_nor_where_a_link_says(pages, serve):
    server, page = serve(recipes=[MEADOW], env=WITH_TOKENS), pages[0]
    with listener() as other:
        elsewhere = quote(f"//{other.http_address}/")
        page.driver.get(f"http://{as_if_remote(server.http_address)}/?server={elsewhere}#server={elsewhere}"
                        f"&world={elsewhere}&detail=low")
        eventually(page["#secret"].is_displayed)
        page["#secret"].send_keys(ADMIN, Keys.ENTER)
        eventually(lambda: "could be read" in page["#sign-in-error"].text)
        assert page.run("return sessionStorage.token") == "" and "ListWorlds" not in server.http("/metrics")[1]
        page.run("window.before = true")
        page["#tunnel"].click()
        page["#sign-in-use"].click()
        eventually(lambda: not page.run("return window.before"))
        page.settle()
        page.driver.get("about:blank")
        assert other.authorizations == []


def test_keys_fly_after_a_world_is_picked_and_back_returns_to_the_one_before(page, meadow):
    for name in ("dunes", "alps"):
        cli(meadow, "world", "fork", name)
    page["#world"].click()
    page["#world option[value=dunes]"].click()
    eventually(lambda: page.link()["world"] == "dunes")
    page.settle()
    start = page.eye()
    page.run("document.getElementById('world').focus()")
    page.hold("a", until=lambda: np.abs(page.eye() - start).max() > 5)
    assert page.link()["world"] == "dunes" == page["#world"].get_property("value")
    page.driver.back()
    eventually(lambda: page.driver.title.startswith("meadow") and page["#world"].get_property("value") == "meadow")
    assert list(page.eye()) == [0, 260, 300]


def test_the_menu_and_the_state_tell_the_truth_about_worlds(page, meadow):
    for name in ("doomed", "spare"):
        cli(meadow, "world", "fork", name)
    page["#new"].click()
    page["#new-name"].send_keys("spare", Keys.ENTER)
    eventually(lambda: page["#new-error"].text == 'There is already a world called "spare".')
    page["#new-cancel"].click()
    page.open(f"http://{meadow.http_address}/{LINK.replace('meadow', 'doomed')}")
    page["#edit"].click()
    page["#toml"].send_keys("# Mine")
    page.settle()
    Caller(meadow)("DeleteWorld", world="doomed")
    eventually(lambda: page["#status"].text == "This world has been deleted")
    assert page.download("#download").read_text().endswith("# Mine")
    page.choose("#world", "meadow")
    eventually(lambda: page.state() == "ready" and page.recipe() == MEADOW)
    meadow.stop()
    page.choose("#world", "spare")
    eventually(lambda: "cannot be reached" in page.notice() and page["#world"].get_property("value") == "meadow")


def test_a_link_to_a_private_world_asks_for_a_token_and_is_kept(pages, serve):
    server = serve("--public-world", "meadow", recipes=[MEADOW, MEADOW.replace("meadow", "secret")], env=WITH_TOKENS)
    page = pages[0]
    page.driver.get(f"http://{server.http_address}/{LINK.replace('meadow', 'secret')}")
    eventually(page["#secret"].is_displayed)
    page["#secret"].send_keys(ADMIN, Keys.ENTER)
    eventually(lambda: page.driver.title.startswith("secret"))
    assert list(page.eye()) == [0, 260, 300]
    page.driver.get("about:blank")


def test_any_link_ends_in_a_picture_of_the_ground(page):
    for look in ("0,-45", "45,0", "90,-90"):
        page.run("location.hash = arguments[0]", f"#world=meadow&at=0,30,0&look={look}&time=100.5&detail=low")
        eventually(lambda: page.link()["look"] == look)
        page.settle()
        assert page.share("g") > 0.3, look
    page.run("location.hash = '#world=meadow&at=0,-500,0&time=1e12&detail=low'")
    eventually(lambda: page.eye()[1] == 11.7 and float(page.link()["time"]) < 360)
    assert page.errors() == []


def test_a_humid_place_has_fair_days(page, meadow, tmp_path):
    put(meadow, tmp_path, MEADOW.replace("fog = 0, cloud = 0, rain = 0", "fog = 0.9, cloud = 0.5, rain = 0.3"))
    page.choose("#weather", "fair")
    eventually(lambda: float(page.link()["time"]) > 101)
    day = Caller(meadow)("GetEnvironment", point={"z": 300}, height=260, time=float(page.link()["time"]))
    assert day.cloud < 0.42 and day.rain == 0 and day.fog_density > 1.2e-4


def test_no_handle_covers_another_and_the_recipe_pane_is_resized(page):
    page["#edit"].click()
    page["#toml"].send_keys('[[height]]\ntype = "stamp"\nname = "speck"\nshape = "cone"\nsize = 8')
    page.select_item("speck")
    page.settle()
    assert page.run("""return [...document.querySelectorAll("#markers :is(.move, .turn, .scale)")].map((handle) => {
        const { x, y, width, height } = handle.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) === handle })""") == [True] * 7
    width = page["#toml"].size["width"]
    page.drag("#splitter", -200, 0)
    assert page["#toml"].size["width"] == pytest.approx(width + 200, abs=2)


def test_two_fingers_zoom(page):
    for kind, apart in [("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)]:
        fingers = [{"x": 700 + side * apart, "y": 260, "id": side + 1} for side in (-1, 1) if apart]
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    eventually(lambda: page.eye()[1] == pytest.approx(135, abs=10))


def test_ground_morphs_between_levels_of_detail():
    run_in_node("morph")


NEAR = """name = "near"
grid = { cells = 32, cell_size = 2 }
profile = [{ name = "pc", view_distance = 60, tree_distance = 60 }]
environment = { fog = 0, cloud = 0, rain = 0 }
surface = [{ name = "rock", texture = "stripes.png", tiling = 8 },
           { name = "cliff", where = { box = { center = [-50, 0], size = 100 } } }]
cover = [{ name = "grass", color = "#30c030", density = 3, where = { box = { center = [0, -14], size = [40, 8] } } }]
"""


def test_from_near_there_are_patterns_grass_and_the_recipes_textures(pages, meadow, tmp_path):
    Image.fromarray(np.uint8([[[220, 0, 0], [0, 0, 220]]]).repeat(32, 0).repeat(16, 1)).save(tmp_path / "stripes.png")
    put(meadow, tmp_path, NEAR)
    page = pages[0]
    with page.window(500, 420):
        page.open(f"http://{meadow.http_address}/#world=near&at=0,3,0&look=0,-22&time=100.6")
        eventually(lambda: page.share("r") > 0.02)
        picture = page.picture()
        assert page.share("b") > 0.02 and page.share("g") > 0.02
        height, width, _ = picture.shape
        bare_rock = picture[height // 2:height * 3 // 4, width // 5:width * 2 // 5, 1]
        assert np.abs(np.diff(bare_rock, axis=0)).mean() > 3
        assert page.errors() == []
        page.driver.get("about:blank")


def test_it_draws_and_keeps_a_draft_in_firefox(meadow):
    with Firefox() as page:
        page.open(f"http://{meadow.http_address}/{LINK}")
        assert page.share("g") > 0.8
        page["#edit"].click()
        page["#tool-sculpt"].click()
        page.stroke((-100, 0), (-60, 0), (-100, 0), (-60, 0), (-100, 0))
        page.settle()
        page.open(page.driver.current_url)
        eventually(lambda: "1 · raise" in page["#items"].text and page.share("r") > 0)
