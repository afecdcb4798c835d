"""Meshes, collision and nav geometry from a real server, read by other people's code."""

import json
import struct
from collections import Counter

import numpy as np
import pytest
from harness import HILLS, api, error_of, heights_of, node

CAVES = HILLS.replace("grid.cells = 64", "grid.cells = 256") + """
hole = [{ where = { circle = { center = [40, 40], radius = 9 } } },
        { where = { box = { center = [1408, 128], size = [300, 300] } } }]
"""


@pytest.fixture(scope="module")
def caves(serve_for_session):
    return serve_for_session(recipes=[CAVES])


def joined(replies, field, columns):
    return np.concatenate([list(getattr(reply.part, field)) for reply in replies]).reshape(-1, columns)


def save(server, path, *arguments):
    result = server.cli("get", *arguments, "-o", path)
    assert result.returncode == 0, result.stderr
    return path


def glb_accessor(glb, attribute, dtype):
    length = struct.unpack_from("<I", glb, 12)[0]
    scene = json.loads(glb[20:20 + length])
    accessor = scene["accessors"][scene["meshes"][0]["primitives"][0]["attributes"][attribute]]
    view = scene["bufferViews"][accessor["bufferView"]]
    start = 28 + length + view.get("byteOffset", 0)
    return scene, np.frombuffer(glb[start:start + view["byteLength"]], dtype)


def test_khronos_finds_no_fault_in_any_kind_of_mesh(caves, tmp_path):
    variants = [["--tile", "-1,3"],
                ["--tile", "0,0", "--max-error", "0.2", "--skirt-depth", "5", "--colors", "height"],
                ["--tile", "0,0", "--lod", "2", "--coarser", "n,ne=3,e=2", "--colors", "0=003300,20=#ffffff"],
                ["--tile", "4000000,0", "--max-error", "1"], ["--tile", "5,0"]]
    files = [save(caves, tmp_path / f"{index}.glb", "mesh", *flags) for index, flags in enumerate(variants)]
    reports = node("validate_gltf.js", *files)
    assert [report["faults"] for report in reports] == [[]] * len(variants)
    triangles = [report["triangles"] for report in reports]
    assert triangles[0] == 2 * 256 * 256 and 0 < triangles[1] < triangles[0] / 4 and triangles[4] == 0


def test_arrays_and_gltf_hold_the_served_heights(caves, tmp_path):
    replies = caves.get("mesh", -1, 3)
    assert len(replies) > 1 and all(reply.ByteSize() <= 1 << 20 for reply in replies)
    positions = joined(replies, "positions", 3)
    heights = heights_of(caves.get("height", -1, 3))
    assert len(positions) == heights.size
    assert (heights[positions[:, 2].astype(int), positions[:, 0].astype(int)] == positions[:, 1]).all()
    a, b, c = positions[joined(replies, "indices", 3).astype(int)].transpose(1, 0, 2)
    assert (np.cross(b - a, c - a)[:, 1] == 1).all()

    glb = save(caves, tmp_path / "a.glb", "mesh", "--tile", "-1,3").read_bytes()
    scene, saved = glb_accessor(glb, "POSITION", "<f4")
    assert (saved.reshape(-1, 3) == positions).all() and scene["nodes"][0]["translation"] == [-256, 0, 768]
    linear = ((joined(replies, "colors", 4) / 255 + 0.055) / 1.055) ** 2.4
    assert np.allclose(glb_accessor(glb, "COLOR_0", "<u2")[1].reshape(-1, 4) / 65535, linear, atol=1e-4)


def test_a_named_edge_has_the_coarser_neighbours_vertices(caves):
    fine = joined(caves.get("mesh", 2, 2, mesh={"max_error": 0.5, "coarser": {"west": 1}}), "positions", 3)
    coarse = joined(caves.get("mesh", 0, 1, 1, mesh={"max_error": 2}), "positions", 3)
    edge = {(y, z) for x, y, z in fine if x == 0}
    assert len(edge) == 129 and edge == {(y, z) for x, y, z in coarse if x == 512 and z <= 256}


def test_nav_geometry_is_the_same_as_arrays_and_as_obj(hills, tmp_path):
    replies = list(hills.tiles.GetNavGeometryTile(api.GetNavGeometryTileRequest()))
    positions = joined(replies, "positions", 3)
    assert positions[:, [0, 2]].min() == -3 and positions[:, [0, 2]].max() == 67
    names = {0: "ground", 1: "water", 255: "blocked"}
    expected = Counter(names[area] for reply in replies for area in reply.part.areas)
    obstacles = [obstacle for reply in replies for obstacle in reply.part.obstacles]
    assert expected["ground"] and obstacles

    vertices, faces, group = [], {}, None
    obj = save(hills, tmp_path / "a.obj", "nav_geometry", "--tile", "0,0").read_text()
    for word, *rest in map(str.split, obj.splitlines()):
        if word == "v":
            vertices.append([float(number) for number in rest])
        elif word == "g":
            group = faces.setdefault(rest[0], [])
        elif word == "f":
            group.append([int(number) - 1 for number in rest])
    a, b, c = np.array(vertices)[faces.pop("obstacles")].transpose(1, 0, 2)
    assert {name: len(group) for name, group in faces.items()} == expected
    assert np.allclose(vertices[:len(positions)], positions)
    # Only closed prisms that face outwards give this volume.
    octagons = sum(8 * (2 ** 0.5 - 1) * one.half_x ** 2 * (one.height + 2 * one.half_x) for one in obstacles)
    assert (a * np.cross(b, c)).sum() / 6 == pytest.approx(octagons, rel=1e-3)


def test_collision_has_a_shape_for_each_tree(hills):
    (collision,) = hills.get("collision", max_error=0.1)
    (vegetation,) = hills.get("vegetation")
    assert [shape.id for shape in collision.part.obstacles] == [tree.id for tree in vegetation.part.instances]
    assert collision.part.obstacles and 0 < len(collision.part.indices) < 6 * 64 * 64


def test_bad_options_are_named(hills):
    assert error_of(lambda: hills.get("mesh", mesh={"colors": 9}))[0] == "INVALID_ARGUMENT"
    assert "max_error is nan" in error_of(lambda: hills.get("mesh", mesh={"max_error": float("nan")}))[1]
    for flag, value in [("--coarser", "up"), ("--colors", "red"), ("--skirt-depth", "-1"), ("--max-error", "x")]:
        result = hills.cli("get", "mesh", "--tile", "0,0", flag, value, "-o", "-")
        assert result.returncode == 1 and flag in result.stderr
