"""Our own clients stream and edit while each part of the cluster fails in turn.

With TERRANE_SOAK_SECONDS it goes round for that long, and also holds the replicas' memory to account.
"""

import ctypes as c
import itertools
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
from c_library import open_streamer
from cluster import WOODS
from harness import cli, eventually, heights_of, peak_megabytes

ADDED_OR_CHANGED = (1, 2)
HEIGHTS = 1


class Writer:
    """Raises a sample of its own by 1 m with each run of the CLI."""

    def __init__(self, server, index, folder):
        self.server, self.column, self.file = server, 4 * index + 4, folder / f"{index}.toml"
        self.file.write_text(f"patch = {{ corner = [{self.column}, 4], heights = [[1, 0], [0, 0]], blend = 'add' }}")
        self.revisions = []
        self.reruns = 0

    def step(self):
        # A command gives up after ten seconds, which a restart on a busy machine may outlast.
        options = ["--request-id", f"{self.column} {len(self.revisions)}"]
        while (result := self.server.cli("edit", "add", self.file, "--json", *options)).returncode != 0:
            self.reruns += 1
            assert self.reruns < 3 + len(self.revisions) / 100, result.stderr
        self.revisions.append(json.loads(result.stdout)["revision"])
        time.sleep(0.1)

    def progress(self):
        return len(self.revisions)


class Watcher:
    """A Streamer with one viewer at the edits and one that walks over new ground. It checks each tile."""

    def __init__(self, library, server, index, plain, writers):
        self.library, self.plain, self.writers = library, plain, writers
        settings = {"view_distance": 100, "feeds": [{"query": {"kind": "TILE_KIND_HEIGHT"}}]}
        self.streamer = open_streamer(library, server.address, settings)
        self.walker = [0.0, 2048.0 * index]
        self.raised = [0] * len(writers)
        self.revision = self.tiles = 0

    def step(self):
        self.walker[0] += 2
        self.library.terrane_set_viewers(self.streamer, (c.c_double * 10)(*self.walker, 0, 0, 0, 9, 9), c.c_size_t(2))
        for index in range(self.library.terrane_poll(self.streamer, c.c_size_t(0))):
            change = self.library.terrane_change_at(self.streamer, c.c_size_t(index))
            if change[0].type in ADDED_OR_CHANGED:
                count = c.c_size_t()
                data = self.library.terrane_array(change, HEIGHTS, c.c_size_t(0), c.byref(count))
                assert data, change[0].error
                self.check(change[0].x, change[0].z, change[0].lod, c.string_at(data, 4 * count.value))
        revision = self.library.terrane_get_status(self.streamer)[0].revision
        assert revision >= self.revision
        self.revision = revision
        time.sleep(0.05)

    def check(self, x, z, lod, data):
        change = np.frombuffer(data, "<f4").reshape(65, 65) - heights_of(self.plain.get("height", x, z, lod))
        if (x, z, lod) == (0, 0, 0):
            raised = [change[4, writer.column] for writer in self.writers]
            assert all(now >= before and now % 1 == 0 for now, before in zip(raised, self.raised))
            self.raised = raised
        if (x, z) == (0, 0):
            for writer in self.writers:
                change[4 >> lod, writer.column >> lod] = 0
        assert not change.any(), (x, z, lod)
        self.tiles += 1

    def progress(self):
        return self.revision


def test_no_failure_gives_a_wrong_tile_or_loses_an_edit(start_cluster, serve, library, tmp_path):
    soak_seconds = float(os.environ.get("TERRANE_SOAK_SECONDS", 0))
    cluster = start_cluster(WOODS, "--memory-cache", "128MB")
    plain = serve(recipes=[WOODS])
    writers = [Writer(cluster.front, index, tmp_path) for index in range(3)]
    watchers = [Watcher(library, cluster.front, index, plain, writers) for index in range(4)]
    stop = Event()

    def keep_going(client):
        while not stop.is_set():
            client.step()

    def all_move_on(clients):
        def have_moved():
            for failed in filter(lambda future: future.done(), futures):
                failed.result()
            return all(client.progress() >= before + 2 for client, before in zip(clients, start))

        start = [client.progress() for client in clients]
        eventually(have_moved)

    def crash(part):
        part.kill()
        if part is cluster.store:
            tiles = [watcher.tiles for watcher in watchers]
            eventually(lambda: any(watcher.tiles > before for watcher, before in zip(watchers, tiles)))
        else:
            all_move_on(writers + watchers)
        part.start()
        cluster.wait_for_replicas()
        all_move_on(writers + watchers)

    def roll():
        for replica in cluster.replicas:
            peaks.append(peak_megabytes(replica))
            replica.stop()
            assert replica.process.returncode == 0
            replica.start()
            cluster.wait_for_replicas()
            all_move_on(writers + watchers)

    peaks = []
    end = time.monotonic() + soak_seconds
    with ThreadPoolExecutor(len(writers + watchers)) as threads:
        futures = [threads.submit(keep_going, client) for client in writers + watchers]
        try:
            for lap in itertools.count():
                all_move_on(writers + watchers)
                for part in (cluster.replicas[lap % 3], cluster.cache, cluster.store):
                    crash(part)
                    time.sleep(min(soak_seconds / 60, 30))
                roll()
                if time.monotonic() > end:
                    break
        finally:
            stop.set()
    for future in futures:
        future.result()

    counts = [writer.progress() for writer in writers]
    assert sorted(sum((writer.revisions for writer in writers), [])) == list(range(2, sum(counts) + 2))
    assert cli(cluster.front, "world", "history", "--limit", 1)[0]["revision"] == sum(counts) + 1
    for watcher in watchers:
        eventually(lambda: watcher.step() or watcher.raised == counts)
        library.terrane_close(watcher.streamer)
    print(f"{lap + 1} laps, {sum(counts)} edits, {sum(writer.reruns for writer in writers)} commands run again, "
          f"{sum(watcher.tiles for watcher in watchers)} tiles checked, at most {max(peaks):.0f} MB a replica")
    assert not soak_seconds or max(peaks) < 768
