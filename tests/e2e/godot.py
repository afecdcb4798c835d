"""Real Godot, through scripts/godot, running the scripts in tests/godot."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import threading

from harness import ROOT
from programs import output

GODOT = ROOT / "scripts/godot"
SCRIPTS = ROOT / "tests/godot"
USER = "data/godot/app_userdata/game"
HEADLESS = ["--headless", "--fixed-fps", "60"]
# Those of a new project, but for navigation that is ready within a frame, and drawing that is quick in software.
SETTINGS = """config_version=5
[application]
config/name="game"
[navigation]
world/map_use_async_iterations=false
world/region_use_async_iterations=false
[physics]
3d/physics_engine="Jolt Physics"
[rendering]
renderer/rendering_method="gl_compatibility"
lights_and_shadows/directional_shadow/size=512
"""


def home_in(folder):
    """Keeps Godot's settings and user:// out of the real home. Tests share the shaders that Mesa has compiled."""
    return {"MESA_SHADER_CACHE_DIR": str(folder.parent / "mesa"),
            **{f"XDG_{kind}_HOME": str(folder / kind.lower()) for kind in ["DATA", "CONFIG", "CACHE"]}}


def make_project(folder):
    """An empty project, into which the add-on's one folder has been copied."""
    project = folder / "project"
    shutil.copytree(ROOT / "client/godot/addons/terrane", project / "addons/terrane")
    (project / "project.godot").write_text(SETTINGS)
    printed = output(GODOT, "--headless", "--path", project, "--import", env={**os.environ, **home_in(folder)})
    assert "ERROR" not in printed, printed
    return project


class Game:
    """A running command, of which any error or warning from Godot fails the test."""

    def __init__(self, folder, command, variables):
        self.user = folder / USER
        self.printed = ""
        self.tolerated = ["Could not set V-Sync mode"]
        if "--fixed-fps" in command:
            # Jolt warns, and waits, when its workers are 100 steps behind. Unpaced frames can take 2 ms to get there.
            self.tolerated.append("job system exceeded the maximum number of jobs")
        self.process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                        text=True, env={**os.environ, **home_in(folder), **variables},
                                        start_new_session=True)
        self.watchdog = threading.Timer(float(os.environ.get("TERRANE_GODOT_SECONDS", 300)), self.stop)
        self.watchdog.start()  # It only turns a hang into a failure.
        self.reports = self.read()

    def read(self):
        for line in self.process.stdout:
            if line.startswith("REPORT "):
                yield json.loads(line.removeprefix("REPORT "))
            elif not any(words in line for words in self.tolerated):
                self.printed += line
                if "ERROR" in line or "WARNING" in line:
                    threading.Timer(0.5, self.stop).start()
                    raise AssertionError(self.printed + self.process.stdout.read(4000))
        assert self.process.wait() == 0, self.printed

    def go_on(self):
        """Ends a hand-over, and gives the next report."""
        (self.user / "go").touch()
        return next(self.reports)

    def stop(self):
        self.watchdog.cancel()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)


class Player:
    """Runs scenarios in a copy of the project, for one test."""

    def __init__(self, project, folder):
        self.project, self.folder, self.games = folder / "project", folder, []
        shutil.copytree(project, self.project)

    def set(self, settings):
        with (self.project / "project.godot").open("a") as file:
            file.write(settings)

    def launch(self, *command, **variables):
        self.games.append(Game(self.folder, command, variables))
        return self.games[-1]

    def start(self, server, scenario, *arguments, flags=HEADLESS, **variables):
        """A scenario is such as "physics.rest"."""
        script, function = scenario.split(".")
        if server:
            variables.setdefault("TERRANE_HTTP_SERVER", f"http://{server.http_address}")
        (self.folder / USER).mkdir(parents=True, exist_ok=True)
        (self.folder / USER / "arguments.json").write_text(json.dumps(arguments))
        return self.launch(GODOT, "--path", self.project, *flags, "--script", SCRIPTS / f"{script}.gd", "--", function,
                           **variables)

    def __call__(self, *arguments, **options):
        """All the reports of a scenario."""
        return list(self.start(*arguments, **options).reports)
