"""Felling, expiry, rollback, floods and kept areas from a real server. tests/edits has their finer points."""

import json

from harness import CRATER, FLAT, HILLS, add, cli, fetch
from pytest import approx
from viewer import OverGrpc, Viewer, at, feeds


def test_the_cli_and_http_say_who_felled_a_tree(serve, tmp_path):
    server = serve(recipes=[HILLS])
    first, second, *_ = server.get("vegetation")[0].part.instances
    file = tmp_path / "fell.toml"
    file.write_text(f'[[remove]]\nid = "{first.id}"\nat = [{first.x}, {first.z}]')
    assert server.cli("edit", "add", file).stdout == "Added edit 1, which took the instance away (revision 2)\n"
    assert "already gone" in server.cli("edit", "add", file).stdout
    assert cli(server, "edit", "add", file)["added"] == [{"id": "3", "removed_instance": False}]

    removal = {"id": str(second.id), "at": {"x": second.x, "z": second.z}}
    body = json.dumps({"operations": [{"add": {"remove": removal}}]})
    replies = [fetch(server, "/v1/terrane.v1.EditService/ApplyEdits", body, {"Content-Type": "application/json"})
               for _ in range(2)]
    assert [json.loads(reply.body)["added"][0].get("removedInstance", False) for reply in replies] == [True, False]


def test_a_crater_heals_under_a_subscriber(serve, tmp_path):
    server = serve(recipes=[HILLS])
    viewer = Viewer(OverGrpc(server)).ask(at(64, 32), settings={"feeds": feeds("height"), "view_distance": 50})
    viewer.settle()

    def keys():
        return {address: tile.content.header.key for address, tile in viewer.view().items()}

    whole = keys()
    file = tmp_path / "crater.toml"
    file.write_text(CRATER)
    cli(server, "edit", "add", file, "--lifetime", "7d")
    viewer.settle(revision=2)
    assert keys() != whole and ", expires 20" in server.cli("edit", "list").stdout
    cli(server, "edit", "change", 1, file, "--lifetime", "0.1")
    viewer.settle(revision=4)
    viewer.transport.close()
    assert keys() == whole and cli(server, "edit", "list") == []
    assert "such as 90s" in server.cli("edit", "add", file, "--lifetime", "soon").stderr


def test_one_command_rolls_back_a_griefer(serve):
    server = serve(recipes=[FLAT])
    for author, x in [("ada", 0), ("mallory", 5), ("mallory", 900), ("mallory", 20)]:
        add(server, f"[[obstacle]]\ncenter = [{x}, 0]\nsize = 2", author=author)

    def listed(*flags):
        return [edit["id"] for edit in cli(server, "edit", "list", *flags)]

    chosen = ["--by", "mallory", "--area", "-50,-50:50,50", "--since", "2h"]
    assert listed(*chosen) == ["2", "4"]
    assert listed("--until", "1h") == listed("--since", "2999-01-01T00:00:00Z") == []
    assert "use --by" in server.cli("edit", "remove", "--author", *chosen[1:]).stderr
    assert "an author's name" in server.cli("edit", "remove", "--by", "").stderr
    assert "how long ago" in server.cli("edit", "remove", "--since", "2").stderr
    assert server.cli("edit", "remove", *chosen).stdout == "Removed 2 edits (revision 6)\n"
    assert listed() == ["1", "3"]
    cli(server, "edit", "undo")
    assert cli(server, "edit", "disable", "--by", "mallory")["edits_changed"] == 3


MOATED = """
name = "moated"
grid.cells = 64
height = [{ type = "constant", height = 20 },
          { type = "river", points = [[0, 19, -500], [0, 17, 500]], width = 20, shoulder = 8 }]
species = [{ name = "pine", density = 50 }]
"""


def level(x, z, size, height):
    return f'[[height]]\ntype = "flatten"\nheight = {height}\nwhere.box = {{ center = [{x}, {z}], size = {size} }}'


def test_a_flood_is_that_of_a_fresh_server_and_undo_restores_the_keys(serve, tmp_path):
    def tiles(server):
        return [[(reply.header.key, reply.part.SerializeToString()) for reply in server.get(kind, x, z)]
                for kind in ["height", "water", "vegetation", "nav"] for x in range(-1, 2) for z in range(-1, 1)]

    server = serve(recipes=[MOATED])
    moat, sluice, dam = level(70, 30, [90, 6], 16), level(15, 30, [24, 4], 17), level(0, 50, [50, 6], 19.5)
    before, depths = [], []
    for edit in [moat, sluice, dam]:
        before.append(tiles(server))
        add(server, edit, author="ada")
        depths.append(cli(server, "probe", "--at", "100,30")["water_depth"])
    assert depths[:2] == [0, approx(2, abs=0.2)]
    cli(server, "world", "save", "-o", tmp_path / "moated.terrane")
    fresh = serve(recipes=[FLAT])
    cli(fresh, "world", "restore", tmp_path / "moated.terrane")
    cli(fresh, "world", "delete", "flat")
    assert tiles(fresh) == tiles(server)
    while before:
        cli(server, "edit", "undo", "--author", "ada")
        assert tiles(server) == before.pop()


def test_world_put_reports_what_it_does_to_edits_unless_they_are_kept(serve, tmp_path):
    server = serve(recipes=[MOATED])
    tree = cli(server, "find", "--near", "900,40")[0]
    add(server, "[[obstacle]]\ncenter = [900, 40]\nsize = 4")
    add(server, f'[[remove]]\nid = "{tree["id"]}"\nat = [{tree["x"]}, {tree["z"]}]')
    recipe = tmp_path / "moated.toml"
    recipe.write_text(MOATED.replace("height = 20", "height = 23").replace("density = 50", "density = 51"))
    assert "the ground is 3.00 m higher" in server.cli("world", "put", recipe, "--check").stderr
    report = cli(server, "world", "put", recipe, "--check")["edits"]
    assert [one["id"] for one in report["idle"]] == ["2"] and report["moved"][0]["ground_rise"] == 3

    add(server, "[[keep]]\nwhere.circle = { center = [900, 40], radius = 40 }")
    near = cli(server, "find", "--near", "900,40", "--within", 39)
    report = cli(server, "world", "put", recipe)["edits"]
    assert (report["idle_count"], report["moved_count"]) == (0, 0)
    assert cli(server, "find", "--near", "900,40", "--within", 39) == near
    assert [cli(server, "probe", "--at", at)["height"] for at in ["900,40", "400,40"]] == [20, 23]


def test_the_features_tile_has_a_roads_bridge_as_geojson(serve):
    server = serve(recipes=[MOATED])
    add(server, '[[height]]\ntype = "path"\nname = "\\"toll\\" road"\npoints = [[-60, 20], [60, 20]]')
    features = json.loads(server.cli("get", "features", "--tile", "0,0", "--format", "geojson", "-o", "-").stdout)
    by_kind = {one["properties"]["kind"]: one for one in features["features"]}
    assert by_kind.keys() == {"river", "road", "bridge"} and by_kind["road"]["properties"]["name"] == '"toll" road'
    assert by_kind["road"]["geometry"]["type"] == "LineString"
    assert all(z == approx(20) and y > 18 for x, z, y in by_kind["road"]["geometry"]["coordinates"])
    hit = cli(server, "ray", "--from", "1,50,20", "--to", "1,0,20")
    assert hit["what"] == "bridge" and hit["point"][1] > 18
    assert cli(server, "path", "--from", "-50,20", "--to", "50,20")["length"] == approx(100, abs=1)
