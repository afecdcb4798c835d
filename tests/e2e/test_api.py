"""The gRPC API, as a client in another language sees it."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from harness import HILLS, KINDS, ROOT, api, error_of, heights_of, query
from programs import tool
from terrane.v1 import world_service_pb2 as worlds


def test_lists_the_bundled_worlds_with_continent_first(bundled):
    names = [world.name for world in bundled.worlds.ListWorlds(worlds.ListWorldsRequest()).worlds]
    assert names[0] == "continent"
    assert sorted(names) == sorted(path.stem for path in (ROOT / "worlds").glob("*.toml"))


def test_describes_a_world_and_the_limits_but_not_the_seed(hills):
    reply = hills.worlds.GetWorld(worlds.GetWorldRequest())
    assert (reply.world.name, reply.world.grid.cells, reply.world.revision.number) == ("hills", 64, 1)
    assert [surface.name for surface in reply.world.surfaces] == ["grass", "rock"]
    params = reply.world.agents[0].nav_mesh_params
    assert (params.tile_width * params.split, params.reference_bits) == (64, 32)
    assert (reply.limits.max_lod, reply.limits.max_part_bytes) == (10, 1 << 20)
    assert "987654321987" not in str(reply)


@pytest.mark.parametrize("kind", KINDS)
def test_a_tile_is_the_same_alone_and_in_a_batch(hills, kind):
    (alone,) = hills.get(kind, -3, 5)
    (batched,) = hills.tiles.GetTiles(api.GetTilesRequest(tiles=[query(kind, -3, 5)]))
    assert alone.header == batched.header
    assert alone.part.SerializeToString() == getattr(batched, kind).SerializeToString() != b""
    assert (alone.header.address.x, alone.header.address.z, alone.header.revision.number) == (-3, 5, 1)
    assert hills.get(kind, -3, 5, encoding="ENCODING_PACKED")[0].header.key == alone.header.key
    assert hills.get(kind, -3, 6)[0].header.key != alone.header.key


def test_unless_key_neither_makes_nor_sends_a_tile(hills, serve):
    cold = serve(recipes=[HILLS])
    for kind in KINDS:
        (reply,) = cold.get(kind, unless_key=hills.get(kind)[0].header.key)
        assert reply.header.unchanged and not reply.HasField("part")
        assert cold.generated(kind) == 0
    assert cold.get("height", unless_key="0" * 32)[0].part.heights


def test_retinting_changes_the_revision_but_not_the_heights_key(hills, serve):
    retinted = serve(recipes=[HILLS.replace('name = "grass"', 'name = "grass", color = "#123456"')])
    before, after = hills.get("height")[0].header, retinted.get("height")[0].header
    assert before.key == after.key
    code, _ = error_of(lambda: retinted.get("height", revision={"exactly": before.revision}))
    assert code == "FAILED_PRECONDITION"
    assert retinted.get("height", revision={"at_least": after.revision})


@pytest.mark.parametrize("kind, fields, code, text", [
    ("height", {"world": "dales"}, "NOT_FOUND", "hills"),
    ("height", {"world": "é" * 100000}, "NOT_FOUND", "éé"),
    ("height", {"lod": 11}, "INVALID_ARGUMENT", "0 to 10"),
    ("height", {"lod": -1}, "INVALID_ARGUMENT", "0 to 10"),
    ("height", {"x": 2**26}, "OUT_OF_RANGE", "beyond the world"),
    ("height", {"z": -2**63}, "OUT_OF_RANGE", "beyond the world"),
    ("height", {"encoding": 9}, "INVALID_ARGUMENT", "ENCODING_PACKED"),
    ("height", {"priority": 9}, "INVALID_ARGUMENT", "PRIORITY_BULK"),
    ("height", {"revision": {"at_least": {"number": 2}}}, "UNAVAILABLE", "revision 1"),
    ("vegetation", {"lod": 10}, "INVALID_ARGUMENT", "vegetation"),
    ("mask", {"mask": "hihg"}, "NOT_FOUND", "high"),
    ("nav", {"agent": "horse"}, "NOT_FOUND", "human"),
    ("nav", {"lod": 1}, "INVALID_ARGUMENT", ""),
    ("nav", {"x": 10**7}, "OUT_OF_RANGE", "origin"),
    ("nav", {"origin": {"x": -2**63}}, "OUT_OF_RANGE", "origin"),
])
def test_a_bad_request_names_its_fault(hills, kind, fields, code, text):
    found, message = error_of(lambda: hills.get(kind, **fields))
    assert found == code and text in message


def test_a_request_that_is_not_protobuf_is_refused(hills):
    call = hills.channel.unary_stream("/terrane.v1.TileService/GetHeightTile")
    assert error_of(lambda: list(call(b"\xff\xff\xff")))[0] == "INVALID_ARGUMENT"


def test_each_tile_of_a_batch_has_its_own_status(hills):
    key = hills.get("splat")[0].header.key
    tiles = [query("height"), query("height", lod=99), api.TileQuery(), query("splat", unless_key=key)]
    replies = {reply.index: reply for reply in hills.tiles.GetTiles(api.GetTilesRequest(tiles=tiles))}
    assert [replies[index].WhichOneof("result") for index in range(4)] == ["height", "error", "error", None]
    assert replies[1].error.code == 3 and replies[3].header.unchanged
    assert list(hills.tiles.GetTiles(api.GetTilesRequest())) == []


def test_a_batch_past_the_limit_is_refused(hills):
    limit = hills.worlds.GetWorld(worlds.GetWorldRequest()).limits.max_tiles_per_request
    request = api.GetTilesRequest(tiles=[query("height")] * (limit + 1))
    code, message = error_of(lambda: list(hills.tiles.GetTiles(request)))
    assert code == "INVALID_ARGUMENT" and str(limit) in message


def test_the_largest_tiles_reach_a_client_with_default_limits(hills, serve):
    large = serve(recipes=[HILLS.replace("cells = 64", "cells = 1024")])
    for kind in KINDS:
        replies = large.get(kind)
        assert max(reply.ByteSize() for reply in replies) <= 1 << 20
        assert [reply.header.part_index for reply in replies] == list(range(replies[0].header.part_count))
    heights = heights_of(large.get("height"))
    assert heights.nbytes == 4202500
    assert np.array_equal(heights[960:, 960:], heights_of(hills.get("height", 15, 15)))
    assert np.array_equal(heights[192:257, :65], heights_of(hills.get("height", 0, 3)))


def test_the_manuals_python_client_works(hills, tmp_path):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S).group(1)
    result = subprocess.run([sys.executable, "-c", code.replace("127.0.0.1:7420", hills.address)],
                            env={"PYTHONPATH": ":".join(sys.path)}, capture_output=True, check=True)
    assert float(result.stdout) == heights_of(hills.get("height", -3, 5))[20, 10]


def test_grpcurl_fetches_tiles_by_reflection(hills):
    program = tool("grpcurl")

    def grpcurl(method, request):
        command = [program, "-plaintext", "-d", json.dumps(request), hills.address, method]
        return json.loads(subprocess.run(command, capture_output=True, check=True, timeout=60).stdout)

    for service in ["", "terrane.v1.TileService"]:
        assert grpcurl("grpc.health.v1.Health/Check", {"service": service}) == {"status": "SERVING"}
    assert grpcurl("terrane.v1.WorldService/ListWorlds", {})["worlds"][0]["name"] == "hills"
    place = {"address": {"x": -3, "z": 5}}
    heights = grpcurl("terrane.v1.TileService/GetHeightTile", place)["part"]["heights"]
    assert np.array_equal(np.array(heights, "f4"), heights_of(hills.get("height", -3, 5)).ravel())
    trees = grpcurl("terrane.v1.TileService/GetVegetationTile", place)["part"]["instances"]
    assert trees[0]["id"] == str(hills.get("vegetation", -3, 5)[0].part.instances[0].id)
