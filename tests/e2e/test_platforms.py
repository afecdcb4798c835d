"""Platforms, as a user of the CLI and other people's Detour meet them."""

import json

import pytest
from harness import cli, length_of, node
from pytest import approx
from terrane.v1 import edit_service_pb2 as edits

# A deck 5 m up, over the corner where four tiles meet, and a ramp to its west end.
OVERPASS = """
name = "overpass"
grid.cells = 64
platform = [{ center = [64, 64], size = [60, 4], top = 5 },
            { center = [24, 64], size = [20, 4], top = 2.5, slope = 14.036 }]
"""


@pytest.fixture(scope="module")
def overpass(serve_for_session):
    return serve_for_session(recipes=[OVERPASS])


def test_recast_navigation_and_the_server_walk_over_a_bridge_and_under_it(overpass, tmp_path):
    cli(overpass, "export", "--for", "detour", "--tiles", "0,0:1,1", "-o", tmp_path / "out")
    lengths = {((5, 0, 63.5), (90, 5, 64.5)): 85, ((70, 0, 50), (70, 0, 80)): 30, ((90, 0, 64), (90, 5, 64)): 148}
    theirs = node("find_paths.js", json.dumps(list(lengths)), tmp_path / "out/navmesh.bin")
    for ((start, goal), length), found in zip(lengths.items(), theirs):
        ours = cli(overpass, "path", "--from", ",".join(map(str, start)), "--to", ",".join(map(str, goal)))
        assert ours["complete"]
        for points in [found, ours["points"]]:
            assert points[-1] == approx(goal, abs=0.05)
        assert length_of(ours["points"]) == approx(length, rel=0.05)
        # Detour's search goes by the middles of edges, and so may miss the best way onto the ramp.
        assert 0.95 * length < length_of(found) < 1.15 * length
    assert cli(overpass, "path", "--from", "0,64", "--to", "80,9.5,64")["points"][-1] == approx([80, 5, 64])
    assert "X,Z or X,Y,Z" in overpass.cli("path", "--from", "1,2,3,4", "--to", "0,0").stderr


@pytest.mark.parametrize("lod", [0, 1])
def test_a_gltf_scene_has_the_platforms(overpass, serve, tmp_path, lod):
    def triangles(server, name):
        cli(server, "export", "--for", "gltf", "--area", "0,0:128,128", "--lod", lod, "-o", tmp_path / name)
        (report,) = node("validate_gltf.js", tmp_path / name / "scene.glb")
        assert report["faults"] == []
        return report["triangles"]

    bare = serve(recipes=[OVERPASS.partition("platform")[0]])
    assert triangles(overpass, "built") >= triangles(bare, "bare") + 24


def test_typed_edits_at_height_zero_reach_collision_tiles(serve):
    server = serve(recipes=['name = "pit"\ngrid.cells = 32\nheight = [{ type = "constant", height = -9 }]'])
    box = {"center": {"x": 10, "z": 10}, "size_x": 4, "size_z": 2}
    forms = [{"platform": box | {"top": 0, "thickness": 0.5}}, {"obstacle": box | {"base": 0}}, {"obstacle": box}]
    server.edits.ApplyEdits(edits.ApplyEditsRequest(operations=[{"add": form} for form in forms]))
    (reply,) = server.get("collision", max_error=1)
    assert set(reply.part.positions[1::3]) == {-9, -0.5, 0}
    assert [(one.y, one.raised) for one in reply.part.obstacles] == [(0, True), (-9, False)]
    assert [edit["kind"] for edit in cli(server, "edit", "list")] == ["platform", "obstacle", "obstacle"]
