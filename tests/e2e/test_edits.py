"""Live edits, through the CLI and the API of real servers."""

import itertools
import os
import random
import threading

import grpc
import numpy as np
from harness import CRATER, FLAT, HILLS, add, api, cli, error_of, heights_of, query
from terrane.v1 import edit_service_pb2 as edits
from terrane.v1 import world_service_pb2 as worlds


def tiles_in(replies, queries):
    """The key and content of each tile, by its kind, x, z and LOD."""
    found = {}
    for reply in replies:
        key = reply.header.key
        reply.ClearField("header")
        found[queries[reply.index]] = key, reply.SerializeToString()
    return found


def test_no_tile_is_stale_after_an_edit_or_a_restart(serve, tmp_path):
    kinds = ["height", "splat", "vegetation", "water", "mesh", "nav"]
    queries = [(kind, x, z, 0) for kind in kinds for x in range(-2, 3) for z in range(-2, 3)]
    queries += [("height", 0, 0, lod) for lod in range(1, 7)]
    request = api.GetTilesRequest(tiles=[query(*one) for one in queries])
    flags = ["--data", tmp_path, "--disk-cache", "64MB"]
    server = serve(*flags, recipes=[HILLS])
    before = tiles_in(server.tiles.GetTiles(request), queries)
    in_flight = server.tiles.GetTiles(request)
    first = next(in_flight)
    add(server, CRATER)
    assert tiles_in([first, *in_flight], queries) == before

    after = tiles_in(server.tiles.GetTiles(request), queries)
    changed = {one for one in queries if after[one][0] != before[one][0]}
    assert {(x, z) for _, x, z, _ in changed} == {(0, 0), (1, 0)}
    assert {lod for *_, lod in changed} == {0, 1, 2, 3, 4}
    for one in itertools.product(["height", "splat", "mesh", "nav"], [0, 1], [0], [0]):
        assert after[one][1] != before[one][1], one

    server.stop()
    cold = serve(recipes=[HILLS])
    add(cold, CRATER)
    for other in [serve(*flags, recipes=[HILLS]), cold]:
        assert tiles_in(other.tiles.GetTiles(request), queries) == after
    cold.edits.Undo(edits.UndoRequest())
    generated = cold.generated()
    assert tiles_in(cold.tiles.GetTiles(request), queries) == before
    assert cold.generated() - generated == 6


def test_the_commands_for_edits(serve, tmp_path):
    server = serve(recipes=[FLAT])
    file = tmp_path / "edit.toml"

    def height(*flags):
        return cli(server, "probe", "--at", "0,0", *flags)["height"]

    # As Notepad saves it.
    file.write_text('[[height]]\r\ntype = "flatten"\r\nheight = 5\r\nradius = 4\r\n\r\n'
                    '[[obstacle]]\r\ncenter = [20, 0]\r\nsize = [1, 30]\r\n', encoding="utf-16")
    assert server.cli("edit", "add", file, "--tag", "fort").stdout == "Added edits 1 to 2 (revision 2)\n"
    assert len(cli(server, "path", "--from", "10,0", "--to", "30,0")["points"]) > 2
    file.write_text('[[height]]\ntype = "constant"\nheight = 1\nwhere.circle.radius = 2')
    for is_new in [True, False]:
        added = cli(server, "edit", "add", file, "--author", "bob", "--request-id", "once")
        assert added["changed"] == is_new
    assert "is at revision 3" in server.cli("edit", "add", file, "--expect", 2).stderr
    assert [(edit["id"], edit["kind"], edit["tag"]) for edit in cli(server, "edit", "list")] == [
        ("1", "height.flatten", "fort"), ("2", "obstacle", "fort"), ("3", "height.constant", "")]
    assert (height(), height("--revision", 2), height("--revision", 1)) == (6, 5, 0)

    file.write_text(server.cli("edit", "show", 1).stdout.replace("height = 5", "height = 8"))
    for command, expected in [(["change", 1, file], 9), (["move", 3, "--before", 1], 8), (["disable", 1], 1),
                              (["enable", "--tag", "fort"], 8), (["remove", "--tag", "fort"], 1),
                              (["undo"], 8), (["redo"], 1), (["undo", "--author", "bob"], 0)]:
        cli(server, "edit", *command)
        assert height() == expected, command
    assert cli(server, "edit", "list") == []
    assert len(cli(server, "edit", "list", "--revision", 3, "--author", "bob")) == 1
    assert [one["kind"] for one in cli(server, "world", "history", "--limit", 4)] == [
        "edits", "undo", "redo", "undo"]

    file.write_text('[[height]]\ntype = "stamp"\nshape = "crator"')
    refused = server.cli("edit", "add", file)
    assert refused.returncode == 1 and f"{file}:3: height.shape" in refused.stderr


def test_a_felled_tree_is_gone_from_collision_and_stays_gone(serve, tmp_path):
    server = serve("--data", tmp_path, recipes=[HILLS])
    trees = list(server.get("vegetation", -1, 0)[0].part.instances)
    felling = {"remove": {"id": trees[0].id, "at": {"x": trees[0].x - 64, "z": trees[0].z}}}
    server.edits.ApplyEdits(edits.ApplyEditsRequest(operations=[{"add": felling}]))
    server.stop()
    server = serve("--data", tmp_path, recipes=[HILLS])
    assert list(server.get("vegetation", -1, 0)[0].part.instances) == trees[1:]
    obstacles = server.get("collision", -1, 0)[0].part.obstacles
    assert [one.id for one in obstacles] == [one.id for one in trees[1:]]


def test_a_brush_sends_its_heights_exactly(serve):
    server = serve(recipes=[HILLS])
    sculpted = np.random.default_rng(1).integers(-9999, 9999, (513, 513)) / 1024
    patch = {"corner": {"x": -64, "z": -64}, "columns": 513, "heights": sculpted.ravel()}
    server.edits.ApplyEdits(edits.ApplyEditsRequest(operations=[{"add": {"patch": patch}}]))
    assert (heights_of(server.get("height")) == sculpted[64:129, 64:129]).all()
    assert (heights_of(server.get("height", lod=2)) == sculpted[64:321:4, 64:321:4]).all()


def test_any_past_revision_can_be_read(serve):
    server = serve(recipes=[FLAT])
    raise_all = 'height = { type = "constant", height = 1 }'
    revisions = [add(server, raise_all).revision for _ in range(70)]
    for count in [1, 69, 30, 2]:
        assert (heights_of(server.get("height", revision={"exactly": revisions[count - 1]})) == count).all()
    assert error_of(lambda: server.get("height", revision={"at_least": {"number": 72}}))[0] == "UNAVAILABLE"
    wrong = {"at_least": {"number": 3, "hash": revisions[0].hash}}
    assert error_of(lambda: server.get("height", revision=wrong))[0] == "FAILED_PRECONDITION"


def test_no_reader_or_editor_gets_the_seed(serve):
    server = serve(recipes=[HILLS])
    replies = [add(server, CRATER), *server.edits.ListEdits(edits.ListEditsRequest()),
               *server.edits.ListRevisions(edits.ListRevisionsRequest()),
               server.edits.Undo(edits.UndoRequest()), server.worlds.GetWorld(worlds.GetWorldRequest())]
    assert not any(secret in str(reply) for reply in replies for secret in ["987654321987", "wavelength"])


def test_killing_the_server_loses_no_acknowledged_edit_and_applies_none_twice(serve, tmp_path):
    """Each writer raises one sample by 1 m at a time, and retries what was not acknowledged."""
    kills = int(os.environ.get("TERRANE_KILLS", 25))
    acknowledged = [0] * 4
    revisions = set()
    faults = []

    def raise_once(server, writer):
        corner = [4 * writer, 0]
        toml = f"patch = {{ corner = {corner}, heights = [[1, 0], [0, 0]], blend = 'add' }}"
        reply = add(server, toml, author=str(writer), request_id=str(acknowledged[writer]))
        acknowledged[writer] += 1
        revisions.add(reply.revision.number)

    def write(server, writer, started):
        try:
            while True:
                raise_once(server, writer)
                started.set()
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.UNAVAILABLE:
                faults.append(error)
            started.set()

    chance = random.Random(1)
    for _ in range(kills):
        server = serve("--data", tmp_path, recipes=[FLAT])
        started = threading.Event()
        writers = [threading.Thread(target=write, args=(server, writer, started)) for writer in range(4)]
        for writer in writers:
            writer.start()
        started.wait()
        threading.Event().wait(chance.uniform(0, 0.004))
        server.kill()
        for writer in writers:
            writer.join()
        server.stop()

    server = serve("--data", tmp_path, recipes=[FLAT])
    for writer in range(4):
        raise_once(server, writer)
    assert not faults and sum(acknowledged) > kills
    assert list(heights_of(server.get("height"))[0, 0:16:4]) == acknowledged
    assert revisions == set(range(2, sum(acknowledged) + 2))


def test_json_reports_give_each_name_one_meaning(serve, tmp_path):
    server = serve(recipes=[FLAT])
    (tmp_path / "crater.toml").write_text(CRATER)
    assert cli(server, "edit", "add", tmp_path / "crater.toml")["reverted"] is None
    assert cli(server, "edit", "list")[0]["added_in_revision"] == 2
    assert cli(server, "edit", "undo")["reverted"] == 2
    names = ["reverted", "changed_recipe", "edits_added", "edits_changed", "edits_removed"]
    assert [[one[name] for name in names] for one in cli(server, "world", "history")] == [
        [None, True, 0, 0, 0], [None, False, 1, 0, 0], [2, False, 0, 0, 1]]
