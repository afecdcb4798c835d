"""The cluster of scripts/cluster for tests, and the means to harm it."""

import contextlib
import re
import socket
import subprocess
import sys
import threading
import time

import harness
from harness import ROOT, Server, api, query, skip_without

sys.path.insert(0, str(ROOT / "scripts"))
import local_cluster  # noqa: E402

KINDS = ["height", "splat", "vegetation", "water", "mesh", "nav"]
WOODS = """
name = "woods"
seed = 5
grid.cells = 64
height = [{ type = "noise", wavelength = 3000, amplitude = 400, octaves = 10 }, { type = "erosion" }]
surface = [{ name = "grass" }, { name = "rock", where = { slope = [25, 90] } }]
species = [{ name = "pine", density = 150, spacing = 3, radius = 0.4, where = { slope = [0, 40] } }]
"""


class Door(Server):
    """A Server's calls, to a replica or the proxy."""

    def __init__(self, part):
        self.address, self.http_address = part.address, part.http_address
        self.channels = []
        self.channel = self.connect()
        self.tiles = harness.tile_service_pb2_grpc.TileServiceStub(self.channel)
        self.worlds = harness.world_service_pb2_grpc.WorldServiceStub(self.channel)
        self.edits = harness.edit_service_pb2_grpc.EditServiceStub(self.channel)


def total(server, name):
    """The sum of a metric over its labels."""
    return sum(map(float, re.findall(rf"^terrane_{name}(?:{{.*}})? (\S+)$", server.http("/metrics")[1], re.M)))


class Cluster(local_cluster.Cluster):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.front = Door(self.proxy)
        self.doors = [Door(replica) for replica in self.replicas]

    def __exit__(self, *error):
        for door in (self.front, *self.doors):
            for channel in door.channels:
                channel.close()
        running = [replica for replica in self.replicas if replica.is_running()]
        super().__exit__()
        for replica in self.replicas:
            log = replica.log.read_text()
            assert replica not in running or replica.process.returncode == 0, log
            assert self.store.password[:12] not in log and self.cache.password[:12] not in log

    def sql(self, statements):
        return subprocess.check_output([local_cluster.find_program("psql"), "-XAtq", "-v", "ON_ERROR_STOP=1",
                                        self.store.url, "-c", statements], text=True, timeout=60).strip()

    def redis(self, *words, **options):
        program = local_cluster.find_program("valkey-cli", "redis-cli")
        return subprocess.check_output([program, "-p", str(self.cache.port), "-n", "1", *words], text=True,
                                       env={"REDISCLI_AUTH": self.cache.password}, timeout=60, **options).strip()

    def checks(self, state):
        """How many of the proxy's health checks, two for each replica, last ended that way."""
        metrics = local_cluster.fetch(self.proxy.status_port, "/metrics")
        return len(re.findall(rf'^haproxy_server_check_status.*state="{state}"}} 1$', metrics, re.M))

    def lose_notifications(self):
        """From now on an edit notifies nobody. Returns once the replicas have connected again."""
        self.sql("CREATE FUNCTION public.pg_notify(text, text) RETURNS int AS 'SELECT 0' LANGUAGE sql;"
                 "ALTER ROLE terrane SET search_path = public, pg_catalog")
        self.sql("SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE application_name = 'terrane'")


def clusters():
    try:
        for names in (["postgres"], ["valkey-server", "redis-server"], ["haproxy"]):
            local_cluster.find_program(*names)
    except local_cluster.ClusterError:
        skip_without(names[-1])
    with contextlib.ExitStack() as stack:
        def start(recipe, *flags, replicas=3):
            folder = stack.enter_context(local_cluster.data_folder())
            (folder / "world.toml").write_text(recipe)
            flags = ["--world", folder / "world.toml", "--threads", 1, *flags]
            return stack.enter_context(Cluster(folder, flags, replicas))

        yield start


class Relay:
    """Passes connections on to a port. It can delay replies, or lose the one to a request that holds some bytes."""

    def __init__(self, port):
        self.target = port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.delay = 0
        self.lose_reply_to = None
        threading.Thread(target=self.accept, daemon=True).start()

    def in_place(self, url):
        return url.replace(f":{self.target}/", f":{self.port}/")

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                try:
                    server = socket.create_connection(("127.0.0.1", self.target))
                except ConnectionError:
                    client.close()
                    continue
                doomed = threading.Event()
                for ends in [(client, server, doomed, False), (server, client, doomed, True)]:
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source, sink, doomed, replies):
        with contextlib.suppress(OSError), source:
            while (data := source.recv(1 << 20)) and not (replies and doomed.is_set()):
                if not replies and self.lose_reply_to and self.lose_reply_to in data:
                    self.lose_reply_to = None
                    doomed.set()
                time.sleep(self.delay * replies)
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


def every_tile(server, side, kinds=KINDS):
    """The bytes of each reply."""
    queries = [query(kind, x, z) for z in range(side) for x in range(side) for kind in kinds]
    replies = server.tiles.GetTiles(api.GetTilesRequest(tiles=queries, encoding="ENCODING_PACKED"), timeout=300)
    tiles = {}
    for reply in replies:
        assert not reply.HasField("error"), reply.error
        tiles[reply.index, reply.header.part_index] = reply.SerializeToString()
    assert len(tiles) >= len(queries)
    return tiles
