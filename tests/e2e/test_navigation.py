"""Paths, bakes and navmesh pictures from a real server."""

import json
import os
import pty
import signal
import subprocess

import numpy as np
import pytest
from harness import BIN, SLOW, cli, error_of, eventually, length_of, node
from PIL import Image
from terrane.v1 import navigation_service_pb2 as navigation
from terrane.v1 import navigation_service_pb2_grpc

WOODS = """
name = "woods"
height = [{ type = "noise", wavelength = 300, amplitude = 25, base = 4000 }]
species = [{ name = "pine", density = 150, spacing = 3, radius = 0.4 }]
hole = [{ where = { circle = { center = [100, 100], radius = 30 } } }]
agent = [{ name = "human" }, { name = "cart", radius = 1.5, max_slope = 30 }]
"""


@pytest.fixture(scope="module")
def woods(serve_for_session):
    return serve_for_session(recipes=[WOODS])


@pytest.mark.parametrize("first, agent", [(-1, "human"), (3906250, "cart")])
def test_recast_navigation_finds_the_servers_paths_across_many_borders(woods, tmp_path, first, agent):
    files = [tmp_path / f"{first + x},{z}" for x in range(3) for z in range(-1, 2)]
    saved = [cli(woods, "get", "nav", "--tile", file.name, "--agent", agent, "-o", file) for file in files]
    (origin,) = {tuple(tile["origin"]) for tile in saved}
    corner = np.array([256 * origin[0], 0, 256 * origin[1]])
    ends = [((20, -240), (740, 480)), ((700, -200), (60, 470)), ((30, 20), (750, 30))]
    served = [cli(woods, "path", "--from", f"{256 * first + a[0]},{a[1]}",
                  "--to", f"{256 * first + b[0]},{b[1]}", "--agent", agent) for a, b in ends]
    assert all(path["complete"] for path in served)
    pairs = [(np.array(path["points"])[[0, -1]] - corner).tolist() for path in served]
    for path, pair, found in zip(served, pairs, node("find_paths.js", json.dumps(pairs), *files)):
        assert np.allclose(found[-1], pair[1], atol=0.05)
        assert path["length"] == pytest.approx(length_of(path["points"]), abs=0.1)
        assert 0.99 < length_of(found) / path["length"] < 1.08


def test_a_path_says_why_it_is_not_complete(woods):
    path = cli(woods, "path", "--from", "-20,100", "--to", "100,100")
    assert (path["complete"], path["outcome"]) == (False, "goal_blocked")
    x, _, z = path["points"][-1]
    assert np.hypot(x - 100, z - 100) == pytest.approx(31, abs=2)
    assert "the start is not on walkable" in woods.cli("path", "--from", "100,100", "--to", "0,0").stdout


def test_find_path_keeps_to_its_stated_limit(woods):
    find = navigation_service_pb2_grpc.NavigationServiceStub(woods.channel).FindPath
    assert error_of(lambda: find(navigation.FindPathRequest(to={"x": 100001}))) == (
        "INVALID_ARGUMENT", "the ends of the path are 100001 m apart; allowed: 100000 m. Ask for it in stages")
    assert error_of(lambda: find(navigation.FindPathRequest(agent="troll")))[0] == "NOT_FOUND"
    assert find(navigation.FindPathRequest(to={"x": 20})).complete


def test_a_paths_deadline_stops_its_work(serve):
    server = serve("--threads", 1, recipes=[SLOW])
    find = navigation_service_pb2_grpc.NavigationServiceStub(server.channel).FindPath
    request = navigation.FindPathRequest(to={"x": 5000, "z": 5000})
    assert error_of(lambda: find(request, timeout=0.1))[0] == "DEADLINE_EXCEEDED"
    eventually(lambda: server.metric("steps_pending") == 0)


def test_an_interrupted_bake_resumes_with_what_is_left(serve):
    server = serve("--threads", 1, "--memory-cache", "1GB", recipes=[WOODS])
    region = ["--tiles", "-5,-5:4,4", "--kinds", "height,nav"]
    screen, terminal = pty.openpty()
    command = [BIN / "terrane", "bake", *region, "--server", server.address]
    with subprocess.Popen(command, stderr=terminal) as bake:
        assert b"/200 tiles, " in os.read(screen, 1000)
        eventually(lambda: server.generated("nav") > 0)
        bake.send_signal(signal.SIGINT)
    os.close(screen)
    os.close(terminal)
    for _ in range(2):
        assert cli(server, "bake", *region)["tiles"] == 200
        assert server.generated("nav") == server.generated("height") == 100
    server.get("nav", 4, 4)
    assert server.generated("nav") == 100


def test_a_small_cache_does_not_make_a_bake_erode_the_same_ground_again(serve):
    eroded = 'name = "a"\nheight = [{ type = "noise", wavelength = 3000 }, { type = "erosion" }]'
    windows = []
    for cache in ["2GB", "128MB"]:
        server = serve("--memory-cache", cache, recipes=[eroded])
        cli(server, "bake", "--tiles", "0,0:5,5")
        windows.append(server.metric('steps_finished_total{step="erosion_window"}'))
    assert 100 < windows[1] < 1.2 * windows[0]


def test_bake_names_what_is_wrong(woods):
    assert "--tiles or --area" in woods.cli("bake").stderr
    assert "any of height" in woods.cli("bake", "--tiles", "0,0", "--kinds", "hight").stderr
    assert "tile 0,0: lod is 1" in woods.cli("bake", "--tiles", "0,0", "--lod", "1").stderr


def test_map_draws_the_navmesh_and_a_path(woods, tmp_path):
    def draw(*flags):
        cli(woods, "map", "--tiles", "0,0", *flags, "-o", tmp_path / "map.png")
        return np.asarray(Image.open(tmp_path / "map.png")).astype(int)

    plain, nav, route = draw(), draw("--nav"), draw("--path", "40,100:160,100")
    bluer = nav[..., 2] > plain[..., 2]
    assert bluer[150:, :].mean() > 0.8 and not bluer[85:115, 85:115].any()
    rows, columns = np.nonzero((route == [255, 230, 0]).all(axis=2))
    assert set(range(40, 161)) <= set(columns) and np.hypot(rows - 100, columns - 100).min() > 28
