"""A real elevation file, stamped one pixel to one cell over noise, with all that stands on it."""

import json
import shutil
import struct

import numpy as np
import pytest
from harness import heights_of, public_heightmap

FILE = "tiff/bigtujunga_f32_deflate_pred3_tiled.tif"
CELL = 30
RECIPE = """
name = "tujunga"
grid = {{ cells = 32, cell_size = 30 }}
surface = [{{ name = "grass" }}, {{ name = "rock", where = {{ height = [1200, inf] }} }}]
species = [{{ name = "pine", density = 2, spacing = 12, radius = 1, where = {{ surface = "grass" }} }}]
agent = [{{ name = "giant", radius = 4, height = 12, max_slope = 25, max_step = 4, cell_size = 3.75 }}]

[[height]]
type = "noise"
wavelength = 2000
amplitude = 100

[[height]]
type = "stamp"
image = "maps/Big Tujunga é.tif"
center = [{x}, {z}]
falloff = 0
blend = "replace"
"""


@pytest.fixture(scope="module")
def facts():
    return json.loads(public_heightmap("expected.json").read_text())["files"][FILE]


@pytest.fixture(scope="module")
def server(facts, serve_for_session, tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    (folder / "maps").mkdir()
    shutil.copyfile(public_heightmap(FILE), folder / "maps/Big Tujunga é.tif")
    recipe = RECIPE.format(x=(facts["width"] - 1) * CELL / 2, z=(facts["height"] - 1) * CELL / 2)
    (folder / "world.toml").write_text(recipe)
    return serve_for_session("--world", folder / "world.toml")


def ground_at(heights, x, z):
    """On the triangles that split each cell from south-west to north-east."""
    (i, u), (j, v) = (divmod(min(metres / CELL, 32 - 1e-9), 1) for metres in (x, z))
    (nw, ne), (sw, se) = heights[int(j):int(j) + 2, int(i):int(i) + 2].astype(float)
    if u + v <= 1:
        return nw + (ne - nw) * u + (sw - nw) * v
    return se + (sw - se) * (1 - u) + (ne - se) * (1 - v)


def test_heights_are_the_files_own(server, facts):
    mosaic = np.block([[heights_of(server.get("height", x, z))[:-1, :-1] for x in range(10)]
                       for z in range(9)])
    stamp = mosaic[:facts["height"], :facts["width"]]
    for sample in facts["samples"]:
        assert stamp[sample["row"], sample["col"]] == sample["value"]
    assert (stamp.min(), stamp.max()) == (facts["min"], facts["max"])
    assert stamp.mean(dtype=float) == pytest.approx(facts["mean"], abs=1e-5)
    beside = mosaic[:, facts["width"] + 1:]
    assert beside.std() > 1 and np.abs(beside).max() < 200


def test_surfaces_and_trees_follow_those_heights(server):
    rock_seen, trees_seen = 0, 0
    for x in range(9):
        heights = heights_of(server.get("height", x, 3))
        weights = np.frombuffer(server.get("splat", x, 3)[0].part.weights, "u1").reshape(33, 33, 2)
        assert (weights.sum(axis=2) == 255).all()
        assert (weights[heights > 1200, 1] == 255).all() and (weights[heights < 1200, 0] == 255).all()
        rock_seen += (heights > 1200).sum()
        for tree in server.get("vegetation", x, 3)[0].part.instances:
            assert tree.y == pytest.approx(ground_at(heights, tree.x, tree.z), abs=0.01)
            assert tree.y < 1200 + CELL
            trees_seen += 1
    assert rock_seen > 100 and trees_seen > 100


def test_the_navmesh_lies_on_those_heights(server):
    heights = heights_of(server.get("height", 4, 4))
    errors = []
    for reply in server.get("nav", 4, 4, origin={"x": 4, "z": 4}):
        for tile in reply.part.detour_tiles:
            magic, version, *_, vertex_count = struct.unpack_from("<4s7i", tile)
            assert (magic, version) == (b"VAND", 7)
            for x, y, z in np.frombuffer(tile, "<f4", 3 * vertex_count, offset=100).reshape(-1, 3):
                errors.append(abs(y - ground_at(heights, x, z)))
    assert len(errors) > 100 and max(errors) < 4
