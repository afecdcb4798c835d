"""A client of the view stream, written from its .proto, that checks its promises at every update."""

import contextlib
import itertools
import json
import queue
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import grpc
import websocket
from harness import CALL_SECONDS, Server, eventually
from terrane.v1 import stream_service_pb2 as api
from terrane.v1 import stream_service_pb2_grpc

SOCKET_PATH = "/v1/terrane.v1.StreamService/StreamView"


def feeds(*kinds):
    return [{"query": {"kind": f"TILE_KIND_{kind.upper()}"}} for kind in kinds]


def at(x, z, **fields):
    return api.Viewer(position={"x": x, "z": z}, **fields)


def square(address):
    """West, north, east and south, in LOD 0 tiles."""
    x, z, lod = address
    return x << lod, z << lod, (x + 1) << lod, (z + 1) << lod


class OverGrpc:
    def __init__(self, server):
        self.requests = queue.SimpleQueue()
        stub = stream_service_pb2_grpc.StreamServiceStub(server.connect())
        self.call = stub.StreamView(iter(self.requests.get, None), timeout=CALL_SECONDS)
        self.send = self.requests.put

    def receive(self):
        return next(self.call, None)

    def end_requests(self):
        self.send(None)

    def close(self):
        self.call.cancel()
        self.end_requests()


class OverSocket:
    def __init__(self, server, **options):
        self.socket = websocket.create_connection(f"ws://{server.http_address}{SOCKET_PATH}", timeout=CALL_SECONDS,
                                                  http_no_proxy=["127.0.0.1"], **options)
        self.status = None

    def send(self, request):
        self.socket.send_binary(request.SerializeToString())

    def receive(self):
        frame = self.socket.recv()
        if isinstance(frame, bytes):
            return api.StreamViewResponse.FromString(frame)
        self.status = json.loads(frame)
        closing = self.socket.recv_data(control_frame=True)[1]
        self.close_code = int.from_bytes(closing[:2], "big")
        assert closing[2:].decode() == self.status["message"].encode()[:123].decode(errors="ignore")
        return None

    def end_requests(self):
        self.socket.send("")

    def close(self):
        self.socket.shutdown()


@contextlib.contextmanager
def slow_joiner(server: Server) -> Iterator[None]:
    """Stays at the front of the line for hundreds of tiles, on a server with one thread and the SLOW world."""
    viewer = Viewer(OverGrpc(server))
    far_apart = [at(50_000 * index, 0) for index in range(100)]
    viewer.ask(*far_apart, settings={"world": "slow", "feeds": feeds("height"), "view_distance": 100,
                                     "budget_bytes": 4 << 30})
    eventually(lambda: server.metric("tiles_pending") > 0)
    with ThreadPoolExecutor(1) as reader, contextlib.closing(viewer.transport):
        reader.submit(viewer.read_until_closed)
        yield


class Viewer:
    def __init__(self, transport):
        self.transport = transport
        self.tiles, self.shown, self.received, self.updates = {}, set(), [], []
        self.world, self.sequence = None, 0

    def ask(self, *viewers, **fields):
        self.sequence += 1
        self.transport.send(api.StreamViewRequest(viewers=viewers, sequence=self.sequence, **fields))
        return self

    def step(self):
        """Takes one message. False at the end of the call."""
        response = self.transport.receive()
        if response is None:
            return False
        if response.HasField("world"):
            self.world = response.world
        elif response.HasField("tile"):
            assert self.world is not None
            assert (response.tile.id in self.tiles) == (response.tile.content.header.part_index > 0)
            self.tiles[response.tile.id] = response.tile
            self.received.append(response.tile)
        else:
            for dropped in response.update.drop:
                del self.tiles[dropped]
            assert self.tiles.keys() >= set(response.update.show)
            self.shown = self.shown - set(response.update.drop) | set(response.update.show)
            self.updates.append(response.update)
            self.check_ground()
        return True

    def settle(self, revision=0):
        """Reads until the view is complete, and gives the tiles that came."""
        self.received = []
        while not (self.updates and (last := self.updates[-1]).complete and last.sequence == self.sequence
                   and last.revision.number >= revision):
            assert self.step()
        assert self.shown == self.tiles.keys()
        return self.received

    def read_until_closed(self) -> None:
        """For a thread of its own, over gRPC. The call must end by `transport.close`."""
        try:
            while True:
                assert self.step()
        except grpc.RpcError as error:
            assert error.code() == grpc.StatusCode.CANCELLED, error

    def view(self, feed="height"):
        tiles = [self.tiles[shown] for shown in self.shown if self.tiles[shown].feed == feed]
        by_address = {((a := tile.content.header.address).x, a.z, a.lod): tile for tile in tiles}
        assert len(by_address) == len(tiles)
        return by_address

    def check_ground(self):
        for a, b in itertools.combinations([(*square(address), address[2]) for address in self.view()], 2):
            gap = max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3])
            assert gap > 0 or (gap == 0 and abs(a[4] - b[4]) <= 1), (a, b)

    def held(self):
        return [api.HeldTile(id=tile.id, feed=tile.feed, address=tile.content.header.address,
                             key=tile.content.header.key, bytes=tile.bytes)
                for tile in map(self.tiles.get, self.shown)]
