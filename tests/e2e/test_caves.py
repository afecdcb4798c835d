"""Caves and tunnels as they are served: as files, to questions, and as edits."""

import json

import numpy as np
import pytest
from caves import CAVERN, features_near, mouth_and_depths
from harness import FLAT, add, cli, fetch
from meadow import run_in_node
from PIL import Image
from terrane.v1 import edit_service_pb2


@pytest.fixture
def cavern(serve):
    return serve(recipes=[CAVERN])


def text(point, lift=0):
    return f"{point[0]},{point[1] + lift},{point[2]}"


def ray(server, start, end):
    return cli(server, "ray", f"--from={start}", f"--to={end}")


def test_a_cave_is_found_and_walked_and_has_a_floor_and_a_roof(cavern):
    mouth, chamber = mouth_and_depths(cavern)
    ground = cli(cavern, "probe", f"--at={chamber[0]},{chamber[2]}")["height"]
    floor, roof = (ray(cavern, text(chamber, 1.5), text(chamber, way)) for way in (-50, 200))
    assert floor["point"][1] == pytest.approx(chamber[1], abs=1) and floor["surface"] == "rock"
    assert chamber[1] + 3 < roof["point"][1] < ground - 1 and roof["normal"][1] < 0
    path = cli(cavern, "path", f"--from={text(mouth)}", f"--to={text(chamber)}")
    assert path["complete"] and path["points"][-1] == pytest.approx(chamber, abs=1.5)
    over = cli(cavern, "path", f"--from={text(mouth)}", f"--to={chamber[0]},{chamber[2]}")
    assert over["points"][-1][1] > roof["point"][1]
    nearest = cli(cavern, "find", "--kind", "cave_mouth", f"--near={mouth[0]},{mouth[2]}", "--count", 1)
    assert [nearest[0][axis] for axis in "xyz"] == pytest.approx(mouth, abs=0.01)


def test_the_viewers_walker_follows_a_path_into_the_dark(cavern):
    mouth, chamber = mouth_and_depths(cavern)
    path = cli(cavern, "path", f"--from={text(mouth)}", f"--to={text(chamber)}")
    run_in_node("caving", f"http://{cavern.http_address}/", json.dumps(path["points"]))


def test_the_command_line_gets_the_volume_that_grpc_sends_and_maps_it(cavern, tmp_path):
    x, _, z = (int(metres // 64) for metres in mouth_and_depths(cavern)[0])
    parts = [reply.part for reply in cavern.get("volume", x, z)]
    for form in ["json", "glb"]:
        cli(cavern, "get", "volume", f"--tile={x},{z}", "--format", form, "-o", tmp_path / f"volume.{form}")
    got = json.loads((tmp_path / "volume.json").read_text())
    assert got["holes"] == [[cell % 64, cell // 64] for part in parts for cell in part.holes] != []
    assert 3 * got["triangles"] == sum(len(part.indices) for part in parts)
    assert (tmp_path / "volume.glb").read_bytes() == fetch(cavern, f"/v1/worlds/cavern/tiles/volume/0/{x}/{z}.glb").body
    for name, options in {"with": [], "without": ["--no-caves"]}.items():
        cli(cavern, "map", "--area=-128,-128:127,127", "--lod", 0, *options, "-o", tmp_path / f"{name}.png")
    first, second = (np.array(Image.open(tmp_path / f"{name}.png")) for name in ["with", "without"])
    assert 500 < (first != second).any(-1).sum() < 15000


def test_a_tunnel_is_an_edit_that_outlasts_a_restart_and_is_undone(serve, tmp_path):
    server = serve("--data", tmp_path / "data", recipes=[FLAT])
    before = [server.get(kind)[0] for kind in ["height", "volume"]]
    carve = {"points": [{"x": 4, "y": 1, "z": 9}, {"x": 28, "y": -9, "z": 9}], "radius": 2.5, "floor": 1.5}
    request = edit_service_pb2.ApplyEditsRequest(operations=[{"add": {"carve": carve}}], options={"author": "mole"})
    [added] = server.edits.ApplyEdits(request).added
    server.stop()
    server = serve("--data", tmp_path / "data", recipes=[FLAT])
    assert server.get("height")[0].part == before[0].part
    assert ray(server, "22,-6.5,9", "22,-50,9")["point"][1] == pytest.approx(-8, abs=0.4)
    [tunnel] = features_near(server, "flat", [0])["tunnel"]
    assert tunnel["id"] == str(added.instance_id)
    cli(server, "edit", "undo", "--author", "mole")
    assert server.get("volume")[0].part == before[1].part and not before[1].part.holes


def test_a_carve_that_changes_no_rock_is_kept_with_a_warning(serve, tmp_path):
    server = serve(recipes=[FLAT + 'height = [{ type = "constant", height = 7 }]'])

    def carve(points, mode="dig"):
        return f"[[carve]]\npoints = {points}\nradius = 3\nmode = '{mode}'\n"

    def is_idle(*how):
        return ["changes no rock" in warning.message for warning in add(server, carve(*how)).warnings] == [True]

    assert is_idle([[0, 40, 0], [90, 40, 50]])
    assert is_idle([[0, -40, 0]], "fill")
    assert not is_idle([[0, 40, 0], [90, 40, 50], [200, 6, 50]])  # Only its far end digs.
    assert [is_idle([[0, -40, 0]]) for _ in range(2)] == [False, True]
    assert not is_idle([[0, -40, 0]], "fill")
    assert not is_idle([[0, 40, 0]], "fill")
    assert not is_idle([[0, 42, 0]])
    assert len(cli(server, "edit", "list")) == 8

    (tmp_path / "high.toml").write_text("\n" + carve([[300, 50, 0]]))
    result = server.cli("edit", "change", 3, "high.toml", cwd=tmp_path)
    assert result.returncode == 0 and result.stderr.startswith("warning: high.toml:2: carve")
    assert "starts at y = 50.0, where the ground is at y = 7.0" in result.stderr
    assert not add(server, '[[height]]\ntype = "constant"\nheight = 50\n' + carve([[500, 50, 0]])).warnings


@pytest.mark.parametrize("world, kind", [("continent", "cave_mouth"), ("canyons", "arch")])
def test_the_bundled_worlds_have_one_near_the_origin(bundled, world, kind):
    assert cli(bundled, "find", "--world", world, "--kind", kind, "--near", "0,0", "--within", 450, "--count", 1)
