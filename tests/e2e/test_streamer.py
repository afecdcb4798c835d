"""The C library, its example, and `terrane fly`."""

import ctypes as c
import json

import certificates
import numpy as np
import pytest
from c_library import Options, open_streamer
from callers import ADMIN, WITH_TOKENS, Caller
from harness import HILLS, SLOW, eventually, heights_of, run
from listener import as_if_remote
from viewer import slow_joiner


def test_the_c_library_hands_over_what_the_server_sends(hills, library):
    kinds = ["height", "splat", "vegetation", "water", "nav", "mesh", "collision", "color"]
    settings = {"view_distance": 20, "feeds": [{"query": {"kind": f"TILE_KIND_{kind.upper()}"}, "reach": 5,
                                                "without_skirts": kind == "mesh"} for kind in kinds]}
    zero = c.c_size_t(0)
    streamer = open_streamer(library, hills.address, settings)
    assert library.terrane_set_viewers(streamer, (c.c_double * 5)(-30, 90, 0, 0, 0), c.c_size_t(1))
    arrays = {}

    def poll():
        for index in range(library.terrane_poll(streamer, zero)):
            change = library.terrane_change_at(streamer, c.c_size_t(index))
            assert (change[0].x, change[0].z, change[0].corner_x, change[0].samples) == (-1, 1, -64, 65)
            for array in range(1, 19):
                count = c.c_size_t()
                if data := library.terrane_array(change, array, zero, c.byref(count)):
                    arrays[change[0].feed.decode(), array] = data, count.value
        return library.terrane_get_status(streamer)[0].complete

    def values(feed, array, dtype):
        data, count = arrays[feed, array]
        return np.frombuffer(c.string_at(data, count * np.dtype(dtype).itemsize), dtype)

    eventually(poll)
    heights = heights_of(hills.get("height", -1, 1))
    assert np.array_equal(values("height", 1, "<f4"), heights.ravel())
    part = {kind: hills.get(kind, -1, 1)[0].part for kind in kinds}
    assert values("splat", 2, "u1").tobytes() == part["splat"].weights
    trees = values("vegetation", 3, np.dtype("u8,u4,f4,f4,f4,f4,f4,f4,f4,u4,f4", align=True))
    assert [(tree[0], tree[3]) for tree in trees] == [(tree.id, tree.y)
                                                      for tree in part["vegetation"].instances]
    assert values("water", 5, "<f4").tolist() == part["water"].depths
    assert values("color", 10, "u1").tobytes() == part["color"].pixels
    assert values("nav", 11, "u1").tobytes() == part["nav"].detour_tiles[0]
    assert values("mesh", 16, "<u4").tolist() == part["mesh"].indices
    assert values("collision", 12, "<f4").tolist() == part["collision"].positions
    assert ("height", 2) not in arrays
    assert json.loads(library.terrane_world_json(streamer))["grid"] == {"cells": 64, "cellSize": 1}
    height = c.c_float()
    assert library.terrane_ground_at(streamer, c.c_double(-30), c.c_double(90), c.byref(height)) == 0
    assert height.value == heights[26, 34]
    library.terrane_close(streamer)


def test_a_game_is_told_while_it_waits_to_join(serve, library):
    server = serve("--threads", 1, recipes=[HILLS, SLOW])

    def status():
        library.terrane_poll(streamer, c.c_size_t(0))
        return library.terrane_get_status(streamer)[0]

    with slow_joiner(server):
        streamer = open_streamer(library, server.address, {"feeds": [{"query": {"kind": "TILE_KIND_HEIGHT"}}]})
        assert library.terrane_set_viewers(streamer, (c.c_double * 5)(), c.c_size_t(1))
        eventually(lambda: status().waiting)
        assert status().joiners_ahead == 1
    eventually(lambda: status().complete)
    assert not status().waiting and status().joiners_ahead == 0
    library.terrane_close(streamer)


def test_a_game_renews_its_token_and_streams_on(serve, library):
    admin = Caller(serve(recipes=[HILLS], env=WITH_TOKENS), ADMIN)
    first, zero = admin.mint(hills="read"), c.c_size_t(0)
    settings = {"view_distance": 20, "feeds": [{"query": {"kind": "TILE_KIND_HEIGHT"}}]}
    streamer = open_streamer(library, admin.server.address, settings, first.token)
    assert library.terrane_set_viewers(streamer, (c.c_double * 5)(), c.c_size_t(1))

    def revision():
        library.terrane_poll(streamer, zero)
        return library.terrane_get_status(streamer)[0].revision

    eventually(lambda: revision() == 1)
    admin("RevokeToken", id=first.id)
    admin("ApplyEdits", operations=[{"add": {"toml": "[[height]]\ntype = 'constant'\nwhere.circle.radius = 5"}}])
    eventually(lambda: 'code="UNAUTHENTICATED"' in admin.server.http("/metrics")[1])
    assert revision() == 1
    assert library.terrane_set_token(streamer, admin.mint(hills="read").token.encode())
    eventually(lambda: revision() == 2)
    library.terrane_close(streamer)


def test_the_c_library_sends_no_token_in_clear_beyond_loopback(serve, library):
    far = as_if_remote(serve(recipes=[HILLS], env=WITH_TOKENS).address)
    settings = {"view_distance": 20, "feeds": [{"query": {"kind": "TILE_KIND_HEIGHT"}}]}
    # The second has options that end before the field.
    for size, allowed in [(c.sizeof(Options), 0), (Options.tls_ends_elsewhere.offset, 1)]:
        options = Options(size, far.encode(), json.dumps(settings).encode(), token=b"a", tls_ends_elsewhere=allowed)
        assert not library.terrane_open(c.byref(options))
        assert b"could be read on its way" in library.terrane_last_error()

    def status(streamer):
        library.terrane_poll(streamer, c.c_size_t(0))
        return library.terrane_get_status(streamer)[0]

    late, tunnelled = (open_streamer(library, far, settings, tls_ends_elsewhere=allowed) for allowed in (0, 1))
    for streamer in (late, tunnelled):
        library.terrane_set_token(streamer, ADMIN.encode())
        library.terrane_set_viewers(streamer, (c.c_double * 5)(), c.c_size_t(1))
    eventually(lambda: status(tunnelled).revision == 1 and b"could be read" in (status(late).error or b""))
    assert status(late).revision == 0
    for streamer in (late, tunnelled):
        library.terrane_close(streamer)


def test_fly_takes_a_token_over_tls(serve, tmp_path):
    keys = certificates.make_all(tmp_path)
    server = serve(*certificates.serving(keys), recipes=[HILLS], env=WITH_TOKENS)
    flight = ["fly", "--json", "--route=0,0:9,0", "--speed", 100, "--view-distance", 50, "--tls-ca", keys / "ca.pem"]
    assert json.loads(server.cli(*flight, "--token", ADMIN).stdout)["errors"] == 0
    assert "needs a token" in server.cli(*flight).stderr


def test_the_c_library_says_why_it_cannot_open(hills, library):
    for server, settings, words in [(hills.address, {"fedes": []}, b"fedes"), ("nowhere", {}, b"nowhere")]:
        assert not open_streamer(library, server, settings)
        assert words in library.terrane_last_error()


def test_the_c_library_checks_the_size_of_its_options(hills, library):
    class Later(Options):
        _fields_ = [("added", c.c_uint64)]

    known = {"server": hills.address.encode(), "settings_json": b"{}"}
    for options, words in [(None, b"sizeof"), (c.pointer(Options(**known)), b"sizeof"),
                           (c.pointer(Later(size=c.sizeof(Later), added=1, **known)), b"later libterrane")]:
        assert library.terrane_open(options) is None
        assert words in library.terrane_last_error()
    streamer = c.c_void_p(library.terrane_open(c.byref(Later(size=c.sizeof(Later), **known))))
    assert streamer
    library.terrane_close(streamer)


def test_the_example_stands_on_the_ground(hills):
    result = run("terrane-game-loop", hills.address, 0)
    assert f"x 0.0: ground {heights_of(hills.get('height'))[0, 0]:.3f} m at LOD 0" in result.stdout


@pytest.mark.parametrize("flags", [[], ["--one-stream"]])
def test_fly_reports_on_a_flight(hills, flags):
    result = hills.cli("fly", "--json", "--viewers", 5, "--route=0,0:-60,80:-60,0", "--speed", 400,
                       "--spread", 300,
                       "--view-distance", 600, "--profile", "mobile", "--budget", "40MB", *flags)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert (report["length"], report["errors"], report["groundless_frames"]) == (180, 0, 0)
    assert 0 < report["covered_seconds"] <= report["detailed_seconds"] <= report["complete_seconds"]
    assert 0 < report["peak_held_bytes"] <= 40 << 20 and report["received_bytes"] > 100_000


def test_fly_connects_a_crowd_in_turns(hills):
    result = hills.cli("fly", "--json", "--viewers", 70, "--route=0,0:1,0", "--kinds", "height", "--view-distance", 50)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["received_tiles"] >= 70 and report["groundless_frames"] == 0


@pytest.mark.parametrize("flags, words", [
    (["--route", "0,0:5"], "--route"), (["--speed", "0"], "--speed"), (["--kinds", "lava"], "--kinds"),
    (["--profile", "toaster"], "toaster"), (["--budget", "1KB"], "1024 bytes"),
])
def test_fly_names_what_is_wrong(hills, flags, words):
    result = hills.cli("fly", *flags)
    assert result.returncode == 1 and words in result.stderr
