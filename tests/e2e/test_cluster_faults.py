"""The store, the shared cache and a replica fail, one at a time. test_cluster_load.py does it under load."""

import contextlib
import ctypes as c
import json
import subprocess

import pytest
from c_library import open_streamer
from cluster import WOODS, Relay, every_tile, local_cluster, total
from harness import ANY_PORTS, BIN, FLAT, HILLS, RAISE_ALL, add, cli, error_of, eventually, heights_of, run
from terrane.v1 import edit_service_pb2 as edits

CACHE_UP = 'cache_up{tier="shared"}'


@pytest.mark.parametrize("fault, cure", [("kill", "start"), ("freeze", "thaw")])
def test_without_the_store_known_revisions_are_served_and_edits_fail(start_cluster, fault, cure):
    cluster = start_cluster(FLAT, replicas=2)
    door = cluster.doors[0]
    revisions = [add(door, RAISE_ALL).revision for _ in range(40)]
    getattr(cluster.store, fault)()

    code, message = error_of(lambda: add(door, RAISE_ALL, request_id="once"))
    assert code == "UNAVAILABLE" and "store of worlds cannot be reached" in message and "127.0.0.1" not in message
    eventually(lambda: door.metric("store_up") == 0)
    assert door.metric("store_errors_total") > 0 and door.http("/readyz")[0] == 200
    assert (heights_of(door.get("height", 5, 5)) == 40).all()
    assert (heights_of(door.get("height", revision={"exactly": revisions[1]})) == 2).all()
    assert cli(door, "probe", "--at", "1,1")["height"] == 40
    # It cannot know that these do not exist.
    for request in [{"revision": {"at_least": {"number": 42, "hash": "ab"}}}, {"world": "other"}]:
        assert error_of(lambda: door.get("height", **request))[0] == "UNAVAILABLE"
    cluster.replicas[1].stop()
    assert cluster.replicas[1].process.returncode == 0

    getattr(cluster.store, cure)()
    eventually(lambda: door.metric("store_up") == 1)
    assert add(door, RAISE_ALL, request_id="once").revision.number == 42


def test_an_edit_whose_answer_is_lost_applies_once(start_cluster, serve, tmp_path):
    cluster = start_cluster(FLAT, replicas=1)
    with contextlib.closing(Relay(cluster.store.port)) as relay:
        server = serve("--store", relay.in_place(cluster.store.url) + "?sslmode=disable", recipes=[FLAT])
        relay.lose_reply_to = b"INSERT INTO terrane.log"
        code, message = error_of(lambda: add(server, RAISE_ALL, request_id="a"))
        assert code == "UNAVAILABLE" and "may have been made" in message
        for anywhere in (server, cluster.front):
            again = add(anywhere, RAISE_ALL, request_id="a")
            assert again.unchanged and again.revision.number == 2

        relay.lose_reply_to = b"INSERT INTO terrane.log"
        (tmp_path / "raise.toml").write_text(RAISE_ALL)
        done = cli(server, "edit", "add", tmp_path / "raise.toml")
        assert relay.lose_reply_to is None and (done["revision"], done["changed"]) == (3, True)
        assert cli(cluster.front, "probe", "--at", "1,1")["height"] == 2
        server.stop()


def test_a_recipe_whose_answer_is_lost_is_reported_as_a_change(start_cluster, serve, tmp_path):
    cluster = start_cluster(FLAT, replicas=1)
    with contextlib.closing(Relay(cluster.store.port)) as relay:
        server = serve("--store", relay.in_place(cluster.store.url) + "?sslmode=disable", recipes=[FLAT])
        (tmp_path / "flat.toml").write_text(FLAT + RAISE_ALL)
        relay.lose_reply_to = b"INSERT INTO terrane.log"
        done = cli(server, "world", "put", tmp_path / "flat.toml")
        assert relay.lose_reply_to is None and (done["revision"], done["changed"]) == (2, True)
        assert not cli(server, "world", "put", tmp_path / "flat.toml")["changed"]
        server.stop()


def test_a_backup_restores_under_running_replicas_and_waiting_clients(start_cluster, library):
    cluster = start_cluster(FLAT, replicas=2)
    add(cluster.front, RAISE_ALL)
    backup = subprocess.check_output([local_cluster.find_program("pg_dump"), "--schema=terrane", "--clean",
                                      cluster.store.url])
    lost = add(cluster.front, RAISE_ALL).revision
    for door in cluster.doors:
        door.get("height", revision={"at_least": lost})
    settings = {"feeds": [{"query": {"kind": "TILE_KIND_HEIGHT"}}], "view_distance": 9}
    streamer = open_streamer(library, cluster.front.address, settings)
    library.terrane_set_viewers(streamer, (c.c_double * 5)(), c.c_size_t(1))

    def streamed():
        library.terrane_poll(streamer, c.c_size_t(0))
        return library.terrane_get_status(streamer)[0].revision

    eventually(lambda: streamed() == 3)
    cluster.proxy.kill()
    subprocess.run([local_cluster.find_program("psql"), "-Xq1", "-v", "ON_ERROR_STOP=1", cluster.store.url],
                   input=backup, check=True, stdout=subprocess.DEVNULL)
    for door in cluster.doors:
        eventually(lambda: (heights_of(door.get("height")) == 1).all())
        assert error_of(lambda: door.get("height", revision={"at_least": lost}))[0] == "FAILED_PRECONDITION"
    cluster.proxy.start()
    eventually(lambda: streamed() == 2)
    assert cluster.doors[0].edits.Undo(edits.UndoRequest()).revision.number == 3
    library.terrane_close(streamer)


def test_a_cache_full_of_garbage_gives_right_tiles_and_is_mended(start_cluster):
    cluster = start_cluster(WOODS)
    first, second, third = cluster.doors
    expected = every_tile(first, 2)
    assert first.metric('cache_misses_total{tier="shared"}') > 0
    eventually(lambda: cluster.redis("KEYS", "terrane:lease:*") == "")
    # Noise, another key's entry, half of one, a flipped bit, another type, and 20 MB; and a lease that never ends.
    harmed = cluster.redis("EVAL", """
        local names = redis.call('KEYS', 'terrane:*')
        local first = redis.call('GET', names[1])
        for i, name in ipairs(names) do
          local entry = redis.call('GET', name)
          local middle = math.floor(#entry / 2)
          if i % 5 == 0 then redis.call('SET', name, first)
          elseif i % 5 == 1 then redis.call('SET', name, 'garbage')
          elseif i % 5 == 2 then redis.call('SET', name, string.sub(entry, 1, middle))
          elseif i % 5 == 3 then redis.call('SETBIT', name, 8 * middle, 1 - redis.call('GETBIT', name, 8 * middle))
          else redis.call('DEL', name); redis.call('LPUSH', name, 'x') end
          if i % 20 == 0 then redis.call('SET', 'terrane:lease:' .. string.sub(name, 9), 'x') end
        end
        redis.call('SETRANGE', names[2], 20000000, 'x')
        return #names""", "0")
    assert every_tile(second, 2) == expected
    assert second.metric('cache_errors_total{tier="shared"}') >= int(harmed) / 2
    assert every_tile(third, 2) == expected
    assert total(third, "tiles_generated_total") < total(first, "tiles_generated_total") / 2


def test_a_cache_that_is_slow_silent_or_gone_is_left_out_until_it_is_well(start_cluster, serve):
    cluster = start_cluster(HILLS, replicas=1)
    alone = serve(recipes=[HILLS])
    with contextlib.closing(Relay(cluster.cache.port)) as relay:
        server = serve("--shared-cache", relay.in_place(cluster.cache.url), recipes=[HILLS])
        faults = [(lambda: setattr(relay, "delay", 0.2), lambda: setattr(relay, "delay", 0)),
                  (cluster.cache.freeze, cluster.cache.thaw), (cluster.cache.kill, cluster.cache.start)]
        for kind, (fault, cure) in zip(["height", "splat", "nav"], faults):
            eventually(lambda: server.metric(CACHE_UP) == 1)
            fault()
            assert every_tile(server, 12, [kind]) == every_tile(alone, 12, [kind])
            eventually(lambda: server.metric(CACHE_UP) == 0)
            cure()
        # Waiting for it at each of these tiles would have taken minutes.
        assert server.metric('cache_seconds_total{tier="shared"}') < 15
        eventually(lambda: server.metric(CACHE_UP) == 1)


def test_a_server_starts_without_its_cache_but_not_with_a_wrong_login_or_no_store(start_cluster, serve, tmp_path):
    cluster = start_cluster(FLAT, replicas=1)
    cache = f"127.0.0.1:{cluster.cache.port}"
    cluster.redis("ACL", "SETUSER", "ada", "on", ">secret/", "~terrane:*", "+@all")
    assert serve("--shared-cache", f"valkey://ada:secret%2f@{cache}", recipes=[FLAT]).metric(CACHE_UP) == 1
    cluster.store.stop()
    for flag, url, words in [
        ("--shared-cache", f"redis://:secret@{cache}", "refuses the password"),
        ("--shared-cache", f"redis://{cache}", "NOAUTH"),
        ("--shared-cache", f"redis://ada:secret/@{cache}/99", "refuses the database"),
        ("--shared-cache", f"redis://:secret%@{cache}", "malformed"),
        ("--shared-cache", f"rediss://:secret@{cache}", "TLS"),
        ("--store", f"postgresql://ada:secret@127.0.0.1:{cluster.store.port}/a", "Connection refused"),
    ]:
        result = run("terrane-server", *ANY_PORTS, "--data", tmp_path, flag, url)
        assert result.returncode == 1 and words in result.stderr and "secret" not in result.stderr, result.stderr

    cluster.cache.stop()
    server = serve("--shared-cache", cluster.cache.url, recipes=[FLAT])
    assert server.get("height") and server.metric(CACHE_UP) == 0
    cluster.cache.start()
    eventually(lambda: server.metric(CACHE_UP) == 1)


@pytest.mark.parametrize("fault", ["kill", "freeze"])
def test_a_bake_outlives_a_replica(start_cluster, fault):
    cluster = start_cluster(WOODS)
    command = [BIN / "terrane", "bake", "--server", cluster.front.address, "--tiles", "0,0:31,31", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as bake:
        eventually(lambda: cluster.doors[0].generated("nav") > 0)
        getattr(cluster.replicas[0], fault)()
        assert bake.poll() is None
        output, errors = bake.communicate(timeout=240)
    assert bake.returncode == 0 and json.loads(output)["tiles"] == 1024, errors
    # All of it is in the cache, but for what the lost replica had not yet put there.
    made = cluster.doors[1].generated("nav")
    assert len(every_tile(cluster.doors[1], 32, ["nav"])) == 1024
    assert cluster.doors[1].generated("nav") <= made + 20
