"""The `terrane` command against a real server."""

import csv
import json
import os
import re
import resource
import signal
import socket
import struct
import subprocess

import numpy as np
import pytest
from harness import BIN, HILLS, heights_of, run
from PIL import Image


def succeeds(result):
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def one_line(result):
    assert result.returncode != 0 and result.stdout == ""
    (line,) = result.stderr.splitlines()
    return line


@pytest.fixture
def get(hills, tmp_path):
    def fetch(*arguments):
        succeeds(hills.cli("get", *arguments, "-o", tmp_path / "tile"))
        return (tmp_path / "tile").read_bytes()
    return fetch


@pytest.fixture
def draw(hills, tmp_path):
    def picture(*arguments):
        succeeds(hills.cli("map", *arguments, "-o", tmp_path / "map.png"))
        return np.array(Image.open(tmp_path / "map.png")).astype(int)
    return picture


def test_world_list(hills):
    assert succeeds(hills.cli("world", "list")).splitlines()[1].split()[:2] == ["hills", "1"]
    (world,) = json.loads(succeeds(hills.cli("world", "list", "--json")))
    assert (world["name"], world["bounds"]) == ("hills", [[-100, -50], [100, 50]])
    assert world["species"] == ['=pine, "old"']


def test_the_server_comes_from_a_flag_in_any_place_or_else_the_environment(hills):
    succeeds(run("terrane", "world", "list", env={"TERRANE_SERVER": hills.address}))
    succeeds(run("terrane", "--server", hills.address, "world", "list", env={"TERRANE_SERVER": "nonsense"}))


def test_grids_are_bare_bytes(hills, get):
    heights = heights_of(hills.get("height", -3, 5, 2))
    assert get("height", "--tile", "-3,5", "--lod", 2, "--format", "r32") == heights.tobytes()
    assert get("height", "--tile=-3,5", "--lod=2") == heights.tobytes()
    assert get("splat", "--tile", "1,1", "--format", "u8") == hills.get("splat", 1, 1)[0].part.weights
    mask = np.frombuffer(get("mask", "--mask", "high", "--tile", "-3,5", "--lod", 2), "u1").reshape(65, 65)
    assert np.array_equal(mask == 255, heights >= 5)
    levels = np.frombuffer(get("water", "--tile", "-3,5", "--lod", 2), "<f4").reshape(65, 65)
    assert np.array_equal(levels, np.where(heights < 0, 0, np.nan), equal_nan=True)


def test_rivers_are_json_in_world_metres(bundled):
    rivers = bundled.get("water", -1, -1, 6)[0].part.rivers
    text = succeeds(bundled.cli("get", "water", "--tile", "-1,-1", "--lod", 6, "--format", "json", "-o", "-"))
    side = 256 * 64
    assert rivers
    assert json.loads(text) == {"rivers": [
        {"points": [[p.x - side, p.level, p.z - side, pytest.approx(p.width)] for p in river.points]}
        for river in rivers]}


def test_vegetation_is_csv_in_world_metres_even_far_out(hills, get):
    x = next(x for x in range(10**7, 10**7 + 50) if hills.get("vegetation", x, -2)[0].part.instances)
    text = get("vegetation", "--tile", f"{x},-2", "--format", "csv").decode()
    rows = list(csv.DictReader(text.splitlines()))
    trees = hills.get("vegetation", x, -2)[0].part.instances
    assert list(rows[0]) == "id,species,x,y,z,yaw,scale,tilt_x,tilt_z,variant,tint".split(",")
    assert len(rows) == len(trees)
    for row, tree in zip(rows, trees):
        assert (int(row["id"]), row["species"]) == (tree.id, "'=pine, \"old\"")
        place = [64 * x + tree.x, tree.y, tree.z - 128]
        assert [float(row[axis]) for axis in "xyz"] == pytest.approx(place, abs=1e-5, rel=0)


def test_nav_is_a_detour_set(hills, get):
    tiles = hills.get("nav", -3, 5, origin={"x": -4, "z": 5})[0].part.detour_tiles
    saved = get("nav", "--tile", "-3,5", "--origin", "-4,5", "--agent", "human", "--format", "detour")
    assert struct.unpack_from("<4s2i", saved) == (b"TESM", 1, len(tiles))
    assert saved[48:48 + len(tiles[0])] == tiles[0]


@pytest.mark.parametrize("kind", ["height", "splat", "vegetation", "water", "nav"])
def test_every_kind_comes_from_the_default_world(bundled, tmp_path, kind):
    path = tmp_path / 'a "b" é'
    report = json.loads(succeeds(bundled.cli("get", kind, "--tile", "0,0", "-o", path, "--json")))
    assert (report["world"], report["file"], report["bytes"]) == ("continent", str(path), path.stat().st_size)
    assert report["key"] == bundled.get(kind)[0].header.key


def test_a_map_has_a_pixel_for_each_sample(draw):
    assert draw("--tiles", "-2,0:0,1", "--lod", 3).shape == (129, 193, 3)
    assert np.array_equal(draw("--tiles", "0,1:-2,0"), draw("--area", "-128,0:64,128"))
    assert draw().shape == (101, 201, 3)


def test_a_map_shows_water_and_a_mask_where_they_are(hills, draw):
    heights = heights_of(hills.get("height", lod=2))
    red, green, blue = draw("--tiles", "0,0", "--lod", 2).transpose(2, 0, 1)
    assert (heights < -2).any() and (blue > red + 30)[heights < -2].mean() > 0.98
    assert (blue < red + 30)[heights > 2].all()
    red, green, blue = draw("--tiles", "0,0", "--lod", 2, "--mask", "high").transpose(2, 0, 1)
    assert np.array_equal(red > green + 30, heights >= 5)


def test_a_map_does_not_depend_on_the_size_of_tiles(serve, draw, tmp_path):
    other = serve(recipes=[HILLS.replace("cells = 64", "cells = 256")])
    succeeds(other.cli("map", "--area", "-100,-100:100,100", "-o", tmp_path / "other.png"))
    difference = np.array(Image.open(tmp_path / "other.png")) - draw("--area", "-100,-100:100,100")
    assert np.abs(difference).max() <= 1


@pytest.mark.parametrize("arguments, text", [
    ("get hieght --tile 0,0", "height, splat"),
    ("get height --tile 0,0 --format csv", "allowed: r32"),
    ("get height --tile 0.5,0", "--tile is \"0.5,0\""),
    ("get height --tile 0,0 --lod 11", "0 to 10"),
    ("get height --tile 99999999999,0", "beyond the world"),
    ("get height --tile 0,0 --world dales", "hills"),
    ("get height", "--tile"),
    ("get mask --tile 0,0", "--mask NAME"),
    ("map --mask hihg", "high"),
    ("map --tiles 0,0:1", "X0,Z0:X1,Z1"),
    ("map --tiles -9999999,0:9999999,9999999", "limit"),
    ("map --area 0,0:1e300,1", "beyond the world"),
])
def test_a_mistake_is_one_line_and_leaves_the_old_file(hills, tmp_path, arguments, text):
    (tmp_path / "old").write_text("precious")
    assert text in one_line(hills.cli(*arguments.split(), "-o", tmp_path / "old"))
    assert (tmp_path / "old").read_text() == "precious"


def test_a_write_that_fails_leaves_the_old_file_and_no_other(hills, tmp_path):
    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    (tmp_path / "old").write_text("precious")
    result = hills.cli("get", "height", "--tile", "0,0", "-o", tmp_path / "old", preexec_fn=little_room)
    assert "cannot write" in one_line(result)
    assert os.listdir(tmp_path) == ["old"] and (tmp_path / "old").read_text() == "precious"
    assert "No such file" in one_line(hills.cli("get", "height", "--tile", "0,0", "-o", tmp_path / "a/b"))


def test_output_goes_through_a_symbolic_link(hills, tmp_path):
    (tmp_path / "real").touch()
    (tmp_path / "link").symlink_to("real")
    succeeds(hills.cli("get", "height", "--tile", "0,0", "-o", tmp_path / "link"))
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").stat().st_size == 4 * 65 * 65


def test_no_server_is_one_clear_line(hills):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        for address in [f"127.0.0.1:{reserved.getsockname()[1]}", hills.http_address]:
            line = one_line(run("terrane", "world", "list", "--server", address))
            assert f"no Terrane server answers at {address}" in line and "scripts/run" in line


@pytest.mark.parametrize("command", ["", "get", "map", "world", "world list"])
def test_help_has_examples(command):
    assert f"Examples:\n  terrane {command}" in succeeds(run("terrane", *command.split(), "--help"))


def test_no_help_repeats_a_name():
    commands = [[]]
    for command in commands:
        text = succeeds(run("terrane", *command, "--help"))
        assert not re.search(r"^  (\S+) \1\b", text, re.M | re.I), text
        listed = text.partition("Subcommands:")[2].partition("Examples:")[0]
        commands += [[*command, name] for name in re.findall(r"^  (\w+)", listed, re.M)]
    assert ["world", "restore"] in commands


def test_the_cli_holds_no_generator():
    def symbols(program):
        return subprocess.run(["nm", "-C", BIN / program], capture_output=True, text=True, check=True).stdout

    server, cli = symbols("terrane-server"), symbols("terrane")
    for name in ["terrane::LoadWorld", "terrane::HeightStep", "terrane::Scheduler", "hwy::"]:
        assert name in server and name not in cli


@pytest.mark.parametrize("command", ["fly", "init -", "split land.png", "token list", "token revoke a",
                                     "token create --rights read", "world history", "world list"])
def test_a_command_that_reads_no_revision_refuses_one(hills, command):
    assert "takes no --revision" in one_line(hills.cli(*command.split(), "--revision", 1))
