"""Checkpoints, `world compact` and `world verify`, on real servers. tests/edits has each case on both stores."""

import contextlib
import json
import os
import pty
import random
import sqlite3
import subprocess
import threading

import grpc
import pytest
from cluster import local_cluster
from harness import BIN, FLAT, add, cli, eventually, fetch, heights_of, skip_without
from terrane.v1 import edit_service_pb2 as edits
from terrane.v1 import world_admin_service_pb2 as admin

RAISE = "[[patch]]\ncorner = [0, 0]\nheights = [[1, 0], [0, 0]]\nblend = 'add'\n"


def walls(count):
    return "".join(f"[[obstacle]]\ncenter = [{100 + i}, 100]\nsize = 1\n" for i in range(count))


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    """The flags that give a server its store, and a function that answers a query of one number."""
    def ask_sqlite(query):
        with contextlib.closing(sqlite3.connect(tmp_path / "worlds.db", timeout=60)) as database:
            return database.execute(query).fetchone()[0]

    if request.param == "sqlite":
        yield ["--data", tmp_path], ask_sqlite
        return
    try:
        psql = local_cluster.find_program("psql")
    except local_cluster.ClusterError:
        skip_without("postgresql")
    with local_cluster.data_folder() as folder:
        database = local_cluster.Store(folder)
        database.start()
        yield ["--store", database.url], lambda query: int(subprocess.check_output(
            [psql, "-XAtq", database.url, "-c", f"SET search_path = terrane; {query}"]))
        database.stop()


def test_compacting_frees_the_disk_and_keeps_the_keys_and_the_hash(serve, tmp_path):
    server = serve("--data", tmp_path, recipes=[FLAT])
    add(server, walls(8000), tag="walls")
    server.edits.ApplyEdits(edits.ApplyEditsRequest(operations=[{"remove": {"tag": "walls"}}]))
    newest = add(server, RAISE).revision
    key = server.get("height")[0].header.key

    def size():
        return sum(path.stat().st_size for path in tmp_path.glob("worlds.db*"))

    before = size()
    assert cli(server, "world", "compact") == {"world": "flat", "revision": 4, "revision_hash": newest.hash,
                                               "oldest": 4, "discarded": 3}
    assert size() < before / 3
    assert "the oldest is 4" in server.cli("get", "height", "--tile", "0,0", "--revision", 2, "-o", "-").stderr
    assert [info["revision"] for info in cli(server, "world", "history")] == [4]
    server.stop()
    header = serve("--data", tmp_path, recipes=[FLAT]).get("height")[0].header
    assert (header.key, header.revision) == (key, newest)


def test_history_is_not_discarded_by_a_slip(serve):
    server = serve(recipes=[FLAT])
    for _ in range(4):
        add(server, RAISE)

    def oldest():
        return cli(server, "world", "history")[0]["revision"]

    def typed(answer, *options):
        screen, terminal = pty.openpty()
        os.write(screen, answer)
        status = subprocess.call([BIN / "terrane", "world", "compact", *options, "--server", server.address],
                                 stdin=terminal, stdout=terminal, timeout=60)
        os.close(terminal)
        with os.fdopen(screen, "rb") as shown:
            lines = []
            with contextlib.suppress(OSError):  # That is how a terminal ends.
                for line in iter(shown.read1, b""):
                    lines.append(line)
        return status, b"history of world flat before revision 5" in b"".join(lines), oldest()

    assert "a world's name" in server.cli("world", "compact", "--world", "").stderr
    assert "and not at 4" in server.cli("world", "compact", "--expect", 4).stderr
    assert typed(b"\n") == (1, True, 1)
    assert typed(b"", "--keep", "4") == (0, False, 2)
    assert cli(server, "world", "compact", "--keep", 3, "--expect", 5)["oldest"] == 3
    assert typed(b"y\n") == (0, True, 5)
    add(server, RAISE)
    assert server.cli("world", "compact").returncode == 0 and oldest() == 6


def test_a_changed_byte_in_the_file_is_named_and_confined_to_its_world(serve, tmp_path):
    recipes = [FLAT, 'name = "other"']
    server = serve("--data", tmp_path, recipes=recipes)
    add(server, RAISE)
    add(server, "[[obstacle]]\ncenter = [12345, 0]\nsize = 1")
    assert cli(server, "world", "verify")["sound"]
    server.stop()
    store = tmp_path / "worlds.db"
    assert store.read_bytes().count(b"[12345,") == 1
    store.write_bytes(store.read_bytes().replace(b"[12345,", b"[12945,"))

    server = serve("--data", tmp_path, recipes=recipes)
    assert 'world "flat": revision 3 is damaged' in server.log.read_text()
    assert server.get("height", world="other")
    for command in (["world", "verify"], ["world", "save", "--world", "flat", "-o", tmp_path / "backup"]):
        refused = server.cli(*command)
        assert refused.returncode != 0 and "revision 3 is damaged" in refused.stdout + refused.stderr
    assert not (tmp_path / "backup").exists()
    answer = fetch(server, "/v1/terrane.v1.WorldAdminService/VerifyStore", "{}", {"Content-Type": "application/json"})
    assert json.loads(answer.body)["findings"][0]["severity"] == "SEVERITY_DAMAGED"

    # What the message says to do.
    cli(server, "world", "fork", "rescued", "--world", "flat", "--revision", 2)
    cli(server, "world", "delete", "flat")
    assert heights_of(server.get("height", world="rescued"))[0, 0] == 1
    assert cli(server, "world", "verify")["sound"]


@pytest.mark.parametrize("during", ["checkpoint", "compaction"])
def test_a_kill_during_upkeep_loses_nothing(serve, store, during):
    """Each batch raises one sample by 1 m, and adds enough walls for a checkpoint to be due."""
    flags, ask = store
    chance = random.Random(1)
    kills = int(os.environ.get("TERRANE_KILLS", 4))
    for done in range(1, kills + 1):
        server = serve(*flags, recipes=[FLAT])
        filed = ask("SELECT count(*) FROM ledger")
        operations = [{"add": {"toml": RAISE + walls(2500)}}] + [{"remove": {"tag": str(done - 2)}}] * (done > 2)
        operations += [{"add": {"toml": RAISE}}] * (done > 2)  # For the one that went with the walls.
        batch = edits.ApplyEditsRequest(operations=operations, options={"tag": str(done), "request_id": str(done)})
        revision = server.edits.ApplyEdits(batch, timeout=120).revision
        height, key = heights_of(server.get("height"))[0, 0], server.get("height")[0].header.key
        if during == "checkpoint":
            eventually(lambda: ask("SELECT count(*) FROM ledger") > filed)  # The checkpoint follows at once.
        else:
            call = server.admin.CompactWorld.future(admin.CompactWorldRequest(keep=1 + done % 2))
            with contextlib.suppress(grpc.FutureTimeoutError):
                call.result(timeout=chance.uniform(0, 0.06))
        threading.Event().wait(chance.uniform(0, 0.005))
        server.kill()
        server.stop()

        server = serve(*flags, recipes=[FLAT])
        tile = server.get("height")
        assert (tile[0].header.revision, tile[0].header.key, heights_of(tile)[0, 0]) == (revision, key, height)
        assert height > 0 and server.edits.ApplyEdits(batch, timeout=120).unchanged
        assert cli(server, "world", "verify")["findings"] == []
        server.stop()
