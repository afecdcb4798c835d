"""How many heaps the server's allocator has. With many, memory creeps up for hours; `test_uptime.py` measures that."""

import itertools
from pathlib import Path

import pytest
from harness import HILLS, eventually
from programs import sanitizer_flags

HEAP_BYTES = 64 << 20


def heaps(server):
    """Beside the main heap, glibc reserves an aligned range for each, and lets the used part be written."""
    rows = [line.split() for line in Path(f"/proc/{server.process.pid}/maps").read_text().splitlines()]
    ranges = [(*(int(address, 16) for address in row[0].split("-")), row[1]) for row in rows]
    return 1 + sum(start % HEAP_BYTES == 0 and (used, spare, end) == ("rw-p", "---p", start + HEAP_BYTES)
                   for (start, _, used), (_, end, spare) in itertools.pairwise(ranges))


@pytest.mark.parametrize("threads, env, wanted", [(1, {}, 2), (3, {}, 4), (1, {"MALLOC_ARENA_MAX": "5"}, 5)])
def test_there_is_a_heap_for_each_worker_and_one_more_unless_the_user_says(serve, monkeypatch, threads, env, wanted):
    if sanitizer_flags():
        pytest.skip("a sanitizer has an allocator of its own")
    monkeypatch.delenv("MALLOC_ARENA_MAX", raising=False)
    server = serve("--threads", threads, recipes=[HILLS], env=env)
    server.get("height")
    server.http("/metrics")
    eventually(lambda: heaps(server) >= wanted)
    assert heaps(server) == wanted
