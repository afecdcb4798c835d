"""The Godot add-on's collision and navigation, and the sample, in headless Godot."""

import random

import numpy as np
import pytest
from caves import CAVERN, mouth_and_depths
from godot import HEADLESS, SCRIPTS
from harness import BIN, FLAT, HILLS, ROOT, add, cli
from programs import free_ports
from terrane.v1 import place_service_pb2, place_service_pb2_grpc, query_service_pb2, query_service_pb2_grpc
from terrane.v1 import world_service_pb2

BARE = """
name = "bare"
grid.cells = 64
height = [{ type = "noise", wavelength = 300, amplitude = 25, octaves = 3 }]
"""
WOODED = BARE + 'species = [{ name = "pine", density = 60, spacing = 6, radius = 0.4 }]\n'
GORGE = """
name = "gorge"
grid.cells = 64
sea_level = -3
height = [{ type = "constant", height = -9, where = { box = { center = [%d, 0], size = [14, 4000] } } }]
"""
ENGINES = ["Jolt Physics", "GodotPhysics3D"]


def probe(server, places):
    points = [{"x": x, "z": z} for x, _, z in places]
    service = place_service_pb2_grpc.PlaceServiceStub(server.channel)
    return [one for first in range(0, len(points), 1000)
            for one in service.Probe(place_service_pb2.ProbeRequest(points=points[first:first + 1000])).probes]


def clearances(server, places, radius):
    """How far from the probed ground's plane a sphere at each place is."""
    return np.array([(y - ground.height) * ground.normal.y - radius
                     for (_, y, _), ground in zip(places, probe(server, places))])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("x, z", [(10.3, -20.4), (1_000_010.3, -1_000_020.4)])
def test_a_body_rests_on_the_probed_height(play, serve, engine, x, z):
    server = serve(recipes=[BARE])
    play.set(f'[physics]\n3d/physics_engine="{engine}"\n')
    [ball] = play(server, "physics.rest", x, z)
    assert ball[::2] == pytest.approx([x, z], abs=0.001)
    assert abs(clearances(server, [ball], 0.5)[0]) < 0.025  # Jolt lets bodies sink in by 0.02 m.


@pytest.mark.parametrize("engine, cell_size", zip(ENGINES, [2, 0.5]))
def test_collision_agrees_with_the_servers_rays(play, serve, engine, cell_size):
    server = serve(recipes=[HILLS.replace("grid.cells = 64", f"grid = {{ cells = 64, cell_size = {cell_size} }}")
                            + 'hole = [{ where = { circle = { center = [-8, 8], radius = 6 } } }]'])
    add(server, """obstacle = [{ center = [12, -10], size = [9, 2], yaw = 30 }, { center = [-40, -25], size = [90, 3] },
                               { center = [0, 20], size = [6, 6], base = 30 }]
                   platform = [{ center = [5, 5], size = [50, 4], top = 32, yaw = 50, slope = 10 }]
                   carve = [{ points = [[10, 25, 20], [20, 0, -20]], radius = 7 }]""")
    play.set(f'[physics]\n3d/physics_engine="{engine}"\n')
    dice = random.Random(1)
    rays = [[dice.uniform(-30, 30), 60, dice.uniform(-30, 30), dice.uniform(-30, 30), -40, dice.uniform(-30, 30)]
            for _ in range(1500)]
    asked = [{"from": dict(zip("xyz", ray[:3])), "to": dict(zip("xyz", ray[3:]))} for ray in rays]
    hits = query_service_pb2_grpc.QueryServiceStub(server.channel).CastRays(
        query_service_pb2.CastRaysRequest(rays=asked)).hits
    assert {hit.what for hit in hits} == {0, 1, 3, 4, 5}
    wrong = []
    for hit, (point, instance, species) in zip(hits, play(server, "physics.cast_rays", 0, 0, rays), strict=True):
        if hit.what == query_service_pb2.HIT_KIND_GROUND and point[1] == -40:
            continue  # Through the hole it came from below, where Godot's ground is not solid.
        expected = str(hit.id) if hit.what in (3, 4) else "", '=pine, "old"' if hit.what == 3 else ""
        if np.linalg.norm(np.subtract(point, [hit.point.x, hit.point.y, hit.point.z])) > 0.05 or (
                (instance, species) != expected):
            wrong.append((hit, point, instance))
    assert len(wrong) <= 3, wrong[:3]  # One that grazes an edge may pass on either side.


def test_a_character_walks_two_kilometres_without_falling_through(play, serve):
    server = serve(recipes=[WOODED])
    [walk] = play(server, "physics.walk", 2000)
    gaps = clearances(server, [(x, y + 0.35, z) for x, y, z in walk["trail"]], 0.35)
    assert walk["trail"][-1][0] >= 2000 and gaps.min() > -0.03 and np.median(gaps) < 0.03
    assert np.linalg.norm(np.diff(walk["trail"], axis=0), axis=1).max() < 1  # Also where the origin moved.
    assert walk["shifts"] >= 3 and walk["bodies"] < 80


def test_every_body_of_a_crowd_has_ground_until_it_is_freed(play, serve):
    server = serve(recipes=[BARE])
    [balls] = play(server, "physics.crowd", 50)
    assert len(balls) == 50 and abs(clearances(server, balls, 0.5)).max() < 0.04


def test_a_walker_floats(play, serve):
    [(swimming, (_, y, _), level)] = play(serve(recipes=[FLAT + "sea_level = 6"]), "physics.swim")
    assert swimming and level == 6 and y == pytest.approx(6 - 1.3, abs=0.1)


def test_a_sleeping_body_falls_into_a_pit_and_rides_up_on_a_mound(play, serve):
    assert play(serve(recipes=[FLAT]), "physics.ride_edits") == [[pytest.approx(y, abs=0.1), True] for y in (-2.5, 5.5)]


@pytest.mark.parametrize("x", [0, 1_000_000])
def test_an_agent_crosses_tile_borders_and_a_bridge(play, serve, x):
    server = serve(recipes=[GORGE % (x + 64)])
    barred, trail = play(server, "navigation.cross", x - 10, 5, [150, 0, -20], [60, 0, 80], [88, 0, 80])
    assert barred[0] < x + 58
    trail = np.array(trail) - [x, 0, 0]
    assert np.linalg.norm(trail[-1] - [140, 0, -15]) < 1.5
    over_the_gorge = trail[abs(trail[:, 0] - 64) < 6]
    assert abs(over_the_gorge[:, 1]).max() < 0.1 and abs(over_the_gorge[:, 2] - 85).max() < 2


def test_an_agent_walks_from_a_mouth_to_the_deepest_chamber(play, serve):
    server = serve(recipes=[CAVERN])
    mouth, chamber = mouth_and_depths(server)
    [walk] = play(server, "navigation.explore", mouth, chamber)
    assert walk["end"] == pytest.approx(chamber, abs=1.5) and walk["roofed"] and walk["lamp"]


def test_godot_finds_the_paths_that_the_server_does(play, serve):
    server = serve(recipes=[WOODED.replace("octaves = 3", "octaves = 5")])
    add(server, "obstacle = [{ center = [0, 0], size = [60, 1], yaw = 20 }, { center = [64, 30], size = [7, 9] }]")
    dice = random.Random(2)
    routes = [cli(server, "path", *(f"--{end}={dice.randint(-130, 130)},{dice.randint(-90, 90)}"
                                    for end in ["from", "to"]))["points"] for _ in range(12)]
    for route, path in zip(routes, play(server, "navigation.find_paths", [[*one[0], *one[-1]] for one in routes])):
        lengths = [np.linalg.norm(np.diff(points, axis=0)[:, ::2], axis=1).sum() for points in (route, path)]
        assert path[-1] == pytest.approx(route[-1], abs=0.3) and lengths[1] == pytest.approx(lengths[0], rel=0.15)
        assert abs(clearances(server, path, 0)).max() < 0.5


def test_in_the_sample_one_players_changes_reach_the_others_collision_and_their_tunnels_meet(play):
    game = play.launch(ROOT / "scripts/godot-sample", 2, "--headless", "--max-fps", 60, "--script",
                       SCRIPTS / "players.gd", "--", "play", TERRANE_BIN=str(BIN), SAMPLE_PORT=str(free_ports(1)[0]))
    reports = list(game.reports)
    seen = {name: value for report in reports for name, value in report.items()}
    sites = [report["site"] for report in reports if "site" in report]
    assert len(sites) == 2 and all(slope < 12 and depth == 0 for slope, depth in sites)
    assert seen["own edit"].startswith("PERMISSION_DENIED")
    assert seen["tree"] == world_service_pb2.SPECIES_KIND_TREE and seen["news"] == "Wood: 1"
    assert -1.05 < seen["dug"] < -0.7 and seen["bridged"] > 0.3
    assert seen["creature walked"] > 8
    meetings = [report["met"] for report in reports if "met" in report]
    assert len(meetings) == 2 and all(apart < 2.5 and in_sight and rock > 1 for apart, in_sight, rock, _ in meetings)


def test_in_the_sample_a_player_walks_from_one_village_to_the_next(play, bundled):
    [walk] = play.launch(ROOT / "scripts/godot-sample", 1, *HEADLESS, "--script", SCRIPTS / "players.gd",
                         "--", "travel", TERRANE_BIN=str(BIN), SAMPLE_PORT=str(free_ports(1)[0])).reports
    villages = cli(bundled, "find", "--kind", "settlement", "--near={},{}".format(*walk["trail"][0][::2]), "--count", 2)
    assert walk["names"] == [one["name"] for one in villages] and walk["failures"] == []
    for end, village, within in zip([walk["trail"][0], walk["trail"][-1]], villages, [70, 3]):
        assert np.linalg.norm(np.subtract(end, [village[axis] for axis in "xyz"])) < within
