"""Settlements as commands, files and the C library give them, and live edits on them. GDAL reads the geometry."""

import ctypes as c
import json
import re

import numpy as np
import pytest
from c_library import open_streamer
from exported import manifest_of
from harness import ROOT, add, cli, eventually, heights_of
from osgeo import ogr
from PIL import Image
from villages import VILLAGES, features_of, of_kind


def buildings(server):
    return cli(server, "find", "--kind", "building", "--near", "90,120", "--within", 200)


def test_find_gives_the_nearest_and_the_roads_make_a_graph_between_them(vale):
    found = cli(vale, "find", "--kind", "settlement", "--near", "1000,0")
    assert [(one["name"], one["x"], one["y"], one["z"]) for one in found] == [
        ("=Easton", 900, 20, 120), ("Weston", 90, 20, 120)]
    features = features_of(vale, lod=5)
    assert sorted(one["type"] for one in found) == sorted(one["type"] for one in of_kind(features, "settlement"))
    assert {one["id"]: one["type"] for one in of_kind(features, "settlement")} == {
        found[0]["id"]: "east", found[1]["id"]: "west"}
    first, second = of_kind(features, "road")
    assert first["from"] == second["from"] and first["at"][0] == second["at"][0]
    assert {first["to"], second["to"]} == {one["id"] for one in found}


def test_an_export_has_whole_roads_and_a_plot_round_each_building(vale, tmp_path):
    manifest_of(vale.cli("export", "--for", "godot", "--tiles", "-1,-1:4,1", "-o", tmp_path, "--json"), tmp_path)
    source = ogr.Open(str(tmp_path / "features.geojson"))
    shapes = [{**one.items(), "shape": one.GetGeometryRef().Clone()} for one in source.GetLayer()]
    assert all(one["shape"].IsValid() for one in shapes) and of_kind(shapes, "field")
    assert sorted(one["name"] for one in of_kind(shapes, "settlement")) == ["=Easton", "Weston"]
    roads = {one["id"]: one["shape"] for one in shapes if one["type"] == "main"}
    assert len(roads) == sum(one["type"] == "main" for one in shapes) == 2
    assert 810 < sum(road.Length() for road in roads.values()) < 1000
    [bridge] = of_kind(shapes, "bridge")
    assert bridge["shape"].Distance(roads[bridge["road"]]) < 0.01 and (tmp_path / "bridges.glb").exists()
    plots = {one["id"]: one for one in of_kind(shapes, "plot")}
    standing = buildings(vale)
    assert len(standing) > 14
    for one in standing:
        plot = plots[one["id"]]
        assert plot["type"] == one["species"]
        assert plot["shape"].Contains(ogr.CreateGeometryFromWkt(f"POINT ({one['x']} {one['z']})"))


@pytest.mark.parametrize("lod", [0, 4])
def test_a_map_shows_the_road_and_the_roofs(vale, tmp_path, lod):
    cli(vale, "map", "--tiles", "0,0:0,0", "--lod", lod, "-o", tmp_path / "map.png")
    pixels = np.array(Image.open(tmp_path / "map.png"), int)

    def is_green(x, z):
        red, green, _ = pixels[round(z / 2**lod), round(x / 2**lod)]
        return green > red

    road = np.concatenate([one["at"] for one in features_of(vale, lod=lod) if one.get("type") == "main"])
    assert np.mean([is_green(x, z) for x, z, _ in road]) < 0.05
    houses = [one for one in buildings(vale) if one["species"] == "house" and min(one["x"], one["z"]) > 0]
    assert houses and not any(is_green(one["x"], one["z"]) for one in houses if lod == 0)
    assert np.mean(pixels[..., 1] > pixels[..., 0]) > 0.4


class Feature(c.Structure):
    _fields_ = [("id", c.c_uint64), ("road", c.c_uint64), ("kind", c.c_int32), ("width", c.c_float),
                ("thickness", c.c_float), ("name", c.c_char_p), ("line", c.c_void_p), ("point_count", c.c_size_t),
                ("slabs", c.c_void_p), ("slab_count", c.c_size_t), ("type", c.c_char_p), ("start", c.c_uint64),
                ("end", c.c_uint64), ("settlement", c.c_uint64)]


def test_the_c_library_gives_what_grpc_does(vale, library):
    streamer = open_streamer(library, vale.address, {"feeds": [{"query": {"kind": "TILE_KIND_FEATURES"}, "reach": 5}]})
    library.terrane_set_viewers(streamer, (c.c_double * 5)(128, 128, 0, 0, 0), c.c_size_t(1))
    eventually(lambda: library.terrane_poll(streamer, c.c_size_t(0)))
    count = c.c_size_t()
    data = library.terrane_array(library.terrane_change_at(streamer, c.c_size_t(0)), 19, c.c_size_t(0), c.byref(count))
    given = [(one.id, one.kind, one.name.decode(), one.type.decode(), one.start, one.end, one.settlement)
             for one in (Feature * count.value).from_address(data)]
    library.terrane_close(streamer)
    assert given == [(one.id, one.kind, one.name, one.type, getattr(one, "from"), one.to, one.settlement)
                     for reply in vale.get("features") for one in reply.part.features]
    assert any(one[2:4] == ("Weston", "west") for one in given)


def test_edits_remove_lift_and_cross_what_was_built(serve):
    server = serve(recipes=[VILLAGES])
    before = buildings(server)
    gone, lifted = before[3], before[-1]
    assert add(server, f'[[remove]]\nid = "{gone["id"]}"\nat = [{gone["x"]}, {gone["z"]}]').added[0].removed_instance
    add(server, f"[[height]]\ntype = 'constant'\nheight = 2\n"
                f"where.circle = {{ center = [{lifted['x']}, {lifted['z']}], radius = 13 }}")
    after = {one["id"]: one for one in buildings(server)}
    assert after.keys() == {one["id"] for one in before} - {gone["id"]}
    assert after[lifted["id"]]["y"] == pytest.approx(lifted["y"] + 2, abs=0.01)

    # The new road is on a bank, but comes down to meet the old one.
    x, z, y = next(one for one in features_of(server, 2, 0) if one.get("type") == "main")["at"][5]
    add(server, f"[[height]]\ntype = 'path'\npoints = [[{x}, 23, {z - 150}], [{x}, 23, {z + 150}]]")
    assert cli(server, "probe", f"--at={x},{z}")["height"] == pytest.approx(y, abs=0.1)
    assert cli(server, "probe", f"--at={x},{z - 120}")["height"] == pytest.approx(23, abs=0.1)


def test_a_kept_village_outlasts_its_table(serve, tmp_path):
    server = serve(recipes=[VILLAGES.replace("height = 20 }", "height = 20 }, { type = 'noise', wavelength = 400, "
                                                              "amplitude = 4 }")])
    before, ground = buildings(server), heights_of(server.get("height"))
    add(server, "[[keep]]\nwhere.circle = { center = [90, 120], radius = 220 }")
    (tmp_path / "moved.toml").write_text(VILLAGES.replace("at = [90, 120]", "at = [-900, 120]"))
    cli(server, "world", "put", tmp_path / "moved.toml")
    assert buildings(server) == before and np.array_equal(heights_of(server.get("height")), ground)


def test_the_manuals_recipe_and_commands_work(serve, tmp_path):
    page = (ROOT / "docs/settlements.md").read_text()
    server = serve(recipes=[re.search(r"```toml\n(.*?)```", page, re.S)[1]])
    for command in re.search(r"```sh\n(.*?)```", page, re.S)[1].splitlines():
        assert server.cli(*command.split()[1:], cwd=tmp_path).returncode == 0
    kinds = {one["properties"]["kind"] for one in json.loads((tmp_path / "roads.geojson").read_text())["features"]}
    assert kinds >= {"settlement", "road"}


def test_the_default_world_has_a_village_and_a_bridge_where_the_viewer_opens(bundled):
    [village] = cli(bundled, "find", "--kind", "settlement", "--near", "0,0", "--within", 1500, "--count", 1)
    near = f"--near={village['x']},{village['z']}"
    assert cli(bundled, "find", "--kind", "bridge", near, "--within", 300, "--count", 1)
    assert len(cli(bundled, "find", "--kind", "building", near, "--within", 150)) >= 14
