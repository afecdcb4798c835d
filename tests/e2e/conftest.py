"""Real server processes, and a gRPC client that is made from the .proto files alone."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def pytest_configure(config):
    # A shell's background job ignores Ctrl-C, and the programs that the tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    stubs = tempfile.TemporaryDirectory(prefix="terrane-stubs-")
    config.add_cleanup(stubs.cleanup)
    subprocess.run(["protoc", f"--proto_path={ROOT / 'proto'}", f"--python_out={stubs.name}",
                    f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}",
                    f"--grpc_out={stubs.name}", *sorted((ROOT / "proto").rglob("*.proto"))], check=True)
    sys.path.insert(0, stubs.name)
    os.environ["XDG_STATE_HOME"] = f"{stubs.name}/state"


def servers(folders):
    from harness import Server
    started = []

    def start(*flags, recipes=(), env=None, wrapper=()):
        started.append(Server(folders.mktemp("server"), flags, recipes, env, wrapper))
        return started[-1]

    yield start
    for server in started:
        server.stop()
        (server.log.parent / "data/reserve").unlink(missing_ok=True)  # Pytest keeps the folders of its last runs.


@pytest.fixture
def serve(tmp_path_factory):
    """serve(*flags, recipes=[text, ...]) starts a server for one test."""
    yield from servers(tmp_path_factory)


@pytest.fixture
def start_cluster():
    """start_cluster(recipe, *flags, replicas=3) runs what scripts/cluster does, for one test."""
    from cluster import clusters
    yield from clusters()


@pytest.fixture(scope="session")
def serve_for_session(tmp_path_factory):
    yield from servers(tmp_path_factory)


@pytest.fixture(scope="session")
def hills(serve_for_session):
    """A server of the HILLS world, for tests that do not mind what it has cached."""
    from harness import HILLS
    return serve_for_session(recipes=[HILLS])


@pytest.fixture(scope="session")
def vale(serve_for_session):
    """A server of the VILLAGES world, for tests that do not change it."""
    from villages import VILLAGES
    return serve_for_session(recipes=[VILLAGES])


@pytest.fixture(scope="session")
def bundled(serve_for_session):
    return serve_for_session()


@pytest.fixture(scope="session")
def library():
    from c_library import load
    return load()


@pytest.fixture(scope="module")
def pages():
    """Two browsers, which share nothing."""
    from browser import Page
    with Page() as first, Page() as second:
        yield [first, second]


@pytest.fixture
def meadow(serve, pages):
    from meadow import MEADOW
    server = serve(recipes=[MEADOW])
    yield server
    for one in pages:
        one.forget(server)


@pytest.fixture
def page(pages, meadow):
    from meadow import LINK
    pages[0].open(f"http://{meadow.http_address}/{LINK}")
    return pages[0]


@pytest.fixture
def other(pages, meadow):
    from meadow import LINK
    pages[1].open(f"http://{meadow.http_address}/{LINK}")
    return pages[1]


@pytest.fixture(scope="session")
def godot_project(tmp_path_factory):
    from godot import make_project
    return make_project(tmp_path_factory.mktemp("godot"))


@pytest.fixture
def play(godot_project, tmp_path):
    """play(server, "physics.rest", *arguments) gives the reports of a scenario in tests/godot."""
    from godot import Player
    player = Player(godot_project, tmp_path)
    yield player
    for game in player.games:
        game.stop()
