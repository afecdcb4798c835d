"""Felling, expiry and rollback from a real server. tests/edits/survival_test.cc has their finer points."""

import json

from harness import CRATER, FLAT, HILLS, add, cli, fetch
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
    assert "how long ago" in server.cli("edit", "remove", "--since", "2").stderr
    assert server.cli("edit", "remove", *chosen).stdout == "Removed 2 edits (revision 6)\n"
    assert listed() == ["1", "3"]
    cli(server, "edit", "undo")
    assert cli(server, "edit", "disable", "--by", "mallory")["edits_changed"] == 3
