"""The view stream over both transports. tests/server/view_test.cc has its properties."""

import json
import signal
from itertools import permutations

import numpy as np
import pytest
from harness import HILLS, error_of, eventually, fetch
from viewer import OverGrpc, OverSocket, Viewer, at, feeds

SETTINGS = {"feeds": feeds("height", "splat", "vegetation", "nav"), "view_distance": 400, "profile": "mobile"}
GROUND = {"feeds": feeds("height"), "view_distance": 400}


@pytest.fixture(params=[OverGrpc, OverSocket])
def connect(request):
    opened = []

    def open_viewer(server):
        opened.append(request.param(server))
        return Viewer(opened[-1])

    yield open_viewer
    for transport in opened:
        transport.close()


def test_a_view_is_coarse_first_and_has_the_tiles_that_single_calls_give(hills, connect):
    viewer = connect(hills).ask(at(10, 20), settings=SETTINGS)
    viewer.settle()
    assert viewer.world.name == "hills"
    assert not viewer.updates[0].complete and viewer.updates[-1].covered
    heights = [tile for tile in viewer.received if tile.feed == "height"]
    assert heights[0].content.header.address.lod == 3
    assert viewer.view("splat").keys() == viewer.view().keys()
    assert (0, 0, 0) in viewer.view() and (0, 0, 0) in viewer.view("nav")
    assert (3, 0, 0) not in viewer.view("nav")
    assert max(lod for _, _, lod in viewer.view("vegetation")) == viewer.world.max_vegetation_lod
    for feed, options in [("height", {}), ("vegetation", {"profile": "mobile"}), ("nav", {})]:
        [reply] = hills.get(feed, **options)
        streamed = viewer.view(feed)[0, 0, 0].content
        assert (streamed.header.key, getattr(streamed, feed)) == (reply.header.key, reply.part)
    assert viewer.view()[0, 0, 0].bytes == 65 * 65 * 4


def cracks_between(tiles):
    """How far the foot of a tile's edge is above a neighbour's edge, wherever that is so."""
    edges = {}
    for (x, z, lod), tile in tiles.items():
        size = 64 << lod
        points = np.array(tile.content.mesh.positions).reshape(-1, 3) + [x * size, 0, z * size]
        for across, along, start in [(0, 2, x * size), (2, 0, z * size)]:
            for line in [start, start + size]:
                on_it = points[points[:, across] == line]
                places = np.unique(on_it[:, along])
                heights = [on_it[on_it[:, along] == place, 1] for place in places]
                edges.setdefault((across, line), []).append((places, [*map(min, heights)], [*map(max, heights)]))
    cracks = []
    for (own, feet, _), (theirs, _, tops) in (pair for line in edges.values() for pair in permutations(line, 2)):
        shared = [place for place in {*own, *theirs} if max(own[0], theirs[0]) <= place <= min(own[-1], theirs[-1])]
        cracks += [gap for gap in np.interp(shared, own, feet) - np.interp(shared, theirs, tops) if gap > 1e-3]
    return cracks


def test_meshes_have_no_cracks_between_lods_unless_skirts_are_refused(hills):
    for without_skirts in [False, True]:
        feed = feeds("mesh")[0] | {"without_skirts": without_skirts}
        viewer = Viewer(OverGrpc(hills)).ask(at(10, 20), settings={"feeds": [feed], "view_distance": 300})
        viewer.settle()
        viewer.transport.close()
        assert bool(cracks_between(viewer.view("mesh"))) == without_skirts


def test_closing_the_requests_ends_the_call_once_the_view_is_complete(hills, connect):
    viewer = connect(hills).ask(at(0, 0), settings=GROUND)
    viewer.transport.end_requests()
    while viewer.step():
        pass
    assert viewer.updates[-1].complete and (0, 0, 0) in viewer.view()


def test_a_resumed_call_sends_nothing_that_is_held_or_cached(hills, connect):
    viewer = connect(hills).ask(at(500, -70), settings=SETTINGS)
    everything = viewer.settle()
    viewer.transport = connect(hills).transport
    assert viewer.ask(at(500, -70), settings=SETTINGS, held=viewer.held()).settle() == []

    cached = [{"key": tile.content.header.key, "bytes": tile.bytes} for tile in everything]
    returning = connect(hills).ask(at(500, -70), settings=SETTINGS, cached=cached)
    returning.settle()
    assert len(returning.tiles) == len(viewer.tiles)
    assert all(tile.content.header.unchanged and tile.ByteSize() < 200 for tile in returning.tiles.values())


def test_switching_to_another_world_keeps_tiles_of_equal_keys(serve, connect):
    server = serve(recipes=[HILLS, HILLS.replace('"hills"', '"fork"').replace("[25, 90]", "[15, 90]")])
    settings = {"feeds": feeds("height", "splat"), "view_distance": 300}
    viewer = connect(server).ask(at(0, 0), settings=settings)
    viewer.settle()
    tiles = viewer.ask(at(0, 0), settings={**settings, "world": "fork"}).settle()
    assert viewer.world.name == "fork"
    assert [tile.feed for tile in tiles] == ["splat"] * len(viewer.view())


def test_a_large_tile_comes_in_parts(serve, connect):
    viewer = connect(serve(recipes=['name = "large"\ngrid.cells = 1024']))
    parts = viewer.ask(at(500, 500), settings={"feeds": feeds("height"), "view_distance": 10}).settle()
    assert len(parts) > 1 and sum(len(part.content.height.heights) for part in parts) == 1025 * 1025


@pytest.mark.parametrize("viewers, settings, code, words", [
    ([], None, "INVALID_ARGUMENT", "no settings"),
    ([], {}, "INVALID_ARGUMENT", "number of feeds is 0"),
    ([], {**GROUND, "world": "atlantis"}, "NOT_FOUND", "atlantis"),
    ([], {**GROUND, "profile": "mobil"}, "NOT_FOUND", "mobile"),
    ([], {"feeds": feeds("mask")}, "NOT_FOUND", "mask"),
    ([], {"feeds": feeds("unspecified")}, "INVALID_ARGUMENT", "kind is 0"),
    ([], {"feeds": feeds("height", "height")}, "INVALID_ARGUMENT", "name of its own"),
    ([], {**GROUND, "unload_distance": 399}, "INVALID_ARGUMENT", "unload_distance is 399"),
    ([], {**GROUND, "detail_distance": float("nan")}, "INVALID_ARGUMENT", "detail_distance is nan"),
    ([at(float("inf"), 0)], GROUND, "INVALID_ARGUMENT", "not finite"),
    ([at(1e10, 0)], GROUND, "OUT_OF_RANGE", "beyond the world"),
    ([at(0, 0)] * 4097, GROUND, "INVALID_ARGUMENT", "viewers is 4097"),
    ([at(0, 0)], {**GROUND, "budget_bytes": 1000}, "RESOURCE_EXHAUSTED", "1000 bytes"),
])
def test_bad_requests_end_the_call_alike_on_both_transports(hills, viewers, settings, code, words):
    over_grpc = Viewer(OverGrpc(hills)).ask(*viewers, settings=settings)
    name, message = error_of(over_grpc.settle)
    over_grpc.transport.close()
    assert name == code and words in message
    socket = Viewer(OverSocket(hills)).ask(*viewers, settings=settings).transport
    assert socket.receive() is None
    number = over_grpc.transport.call.code().value[0]
    assert (socket.status, socket.close_code) == ({"code": number, "message": message}, 4000 + number)


def test_a_stalled_reader_holds_little_and_delays_nobody(serve, connect):
    server = serve(recipes=['name = "flat"'])
    vast = {"feeds": feeds("height"), "view_distance": 14000, "detail_distance": 14000}  # 2.5 GB.
    stalled = connect(server).ask(at(0, 0), settings=vast)
    assert stalled.step()
    eventually(lambda: server.metric("stream_bytes") > 0)
    for x in range(1, 4):
        assert len(connect(server).ask(at(1e5 * x, 0), settings=GROUND).settle()) > 0
        assert server.metric("stream_bytes") <= 32 << 20
    assert server.generated() < 1000
    stalled.transport.close()
    eventually(lambda: server.metric("stream_bytes") == server.metric("tiles_pending") == 0)


def test_a_stopping_server_ends_its_streams_at_once(serve):
    server = serve("--drain-time", 3600, recipes=[HILLS])
    viewers = [Viewer(transport(server)).ask(at(0, 0), settings=GROUND)
               for transport in (OverGrpc, OverSocket)]
    for viewer in viewers:
        viewer.settle()
    server.process.send_signal(signal.SIGTERM)
    assert error_of(viewers[0].step)[0] == "UNAVAILABLE"
    assert not viewers[1].step() and viewers[1].transport.close_code == 4014
    assert server.process.wait(timeout=60) == 0
    viewers[0].transport.close()


def test_an_edit_over_http_reaches_a_subscriber_as_one_swap(serve, connect):
    server = serve(recipes=[HILLS])
    viewer = connect(server).ask(at(60, 30), settings=SETTINGS)
    viewer.settle()
    before, viewer.updates = viewer.view(), []
    crater = '[[height]]\ntype = "stamp"\nshape = "crater"\nheight = 4\ncenter = [64, 32]\nsize = [16, 16]'
    edit = json.dumps({"operations": [{"add": {"toml": crater}}]})
    assert fetch(server, "/v1/terrane.v1.EditService/ApplyEdits", edit).status == 200
    assert {tile.feed for tile in viewer.settle(revision=2)} == {"height", "splat", "vegetation", "nav"}
    changed = {address: tile for address, tile in viewer.view().items() if tile.id != before[address].id}
    assert changed.keys() == {(0, 0, 0), (1, 0, 0)}
    assert any(update.edited and {tile.id for tile in changed.values()} <= set(update.show)
               for update in viewer.updates)
    assert changed[1, 0, 0].content.height == server.get("height", 1, 0)[0].part


def test_a_ping_gets_an_update_when_nothing_is_new(hills):
    viewer = Viewer(OverGrpc(hills)).ask(at(0, 0), settings={"feeds": feeds("height"), "view_distance": 50})
    viewer.settle()
    viewer.sequence -= 1
    count = len(viewer.updates)
    assert viewer.ask(at(0, 0), ping=True).step() and len(viewer.updates) == count + 1
    viewer.transport.close()
