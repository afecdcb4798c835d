import shutil

import pytest
from harness import HILLS, KINDS, eventually

ERODED = HILLS.replace("octaves = 6 }", 'octaves = 6 }, { type = "erosion", size = 1000 }')


@pytest.fixture
def start(serve, tmp_path):
    (tmp_path / "hills.toml").write_text(ERODED)
    return lambda size="64MB": serve("--world", tmp_path / "hills.toml", "--data", tmp_path, "--disk-cache", size)


def tiles(server, x=0):
    return {kind: [reply.part.SerializeToString() for reply in server.get(kind, x)] for kind in KINDS}


def entries(folder):
    return [path for path in (folder / "cache").rglob("*") if path.is_file()]


def test_a_restart_generates_nothing_again(start, serve):
    first = start()
    expected = tiles(first)
    first.stop()
    second = start()
    assert tiles(second) == expected
    assert sum(second.generated(kind) for kind in KINDS) == 0
    assert second.metric('cache_hits_total{tier="disk"}') == len(KINDS)

    # A new tile is made from the erosion that was kept, and is the same as one made from nothing.
    cold = serve(recipes=[ERODED])
    assert tiles(second, 3) == tiles(cold, 3)
    assert second.metric('cache_hits_total{tier="disk"}') > len(KINDS)


def test_damage_is_a_miss_and_the_folder_may_be_deleted(start, serve, tmp_path):
    first = start()
    expected = tiles(first)
    first.stop()
    for index, path in enumerate(entries(tmp_path)):
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 0x10
        path.write_bytes([content, content[:-1], b""][index % 3])
    second = start()
    assert tiles(second) == expected and second.metric('cache_errors_total{tier="disk"}') > len(KINDS)
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)
    assert tiles(second, 9) == tiles(serve(recipes=[ERODED]), 9)
    eventually(lambda: entries(tmp_path))


def test_it_stays_within_its_size(start, tmp_path):
    server = start("1MB")
    for x in range(8):
        tiles(server, x)
    server.stop()
    assert 2**19 < sum(path.stat().st_size for path in entries(tmp_path)) <= 2**20


def test_a_cache_that_cannot_be_written_does_not_stop_the_server(start, serve, tmp_path):
    server = start()
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").write_text("in the way")
    assert tiles(server) == tiles(serve(recipes=[ERODED]))
    assert server.log.read_text().count("cannot cache tiles") == 1
