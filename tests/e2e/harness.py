"""What the end-to-end tests share."""

import http.client
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import grpc
import numpy as np
import pytest
from terrane.v1 import edit_service_pb2, edit_service_pb2_grpc, file_service_pb2_grpc, world_admin_service_pb2_grpc
from terrane.v1 import tile_service_pb2 as api
from terrane.v1 import tile_service_pb2_grpc, tiles_pb2, world_service_pb2_grpc

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("TERRANE_BIN", ROOT / "build/bin"))
WAIT_SECONDS = float(os.environ.get("TERRANE_WAIT_SECONDS", 60))
CALL_SECONDS = 2 * WAIT_SECONDS
ANY_PORTS = ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
KINDS = ["height", "splat", "vegetation", "water", "mask", "nav"]

HILLS = """
name = "hills"
seed = 987654321987
sea_level = 0
bounds = [[-100, -50], [100, 50]]
grid.cells = 64
height = [{ type = "noise", wavelength = 150, amplitude = 25, base = 5, octaves = 6 }]
mask = [{ name = "high", height = [5, inf] }]
surface = [{ name = "grass" }, { name = "rock", where = { slope = [25, 90] } }]
species = [{ name = "=pine, \\"old\\"", density = 150, spacing = 3, radius = 0.4 }]
"""
CRATER = '[[height]]\ntype = "stamp"\nshape = "crater"\ncenter = [64, 32]\nsize = 16\nheight = 6\n'
FLAT = 'name = "flat"\ngrid.cells = 32\n'
RAISE_ALL = 'height = { type = "constant", height = 1 }'

# A tile of this takes a good part of a second, which is time enough to act while it is being made.
SLOW = 'name = "slow"\ngrid.cells = 1024\n' + 3 * """
[[height]]
type = "noise"
basis = "cellular"
wavelength = 100000
amplitude = 100
octaves = 16
warp = 50
"""


def run(program, *arguments, **options):
    return subprocess.run([BIN / program, *map(str, arguments)], capture_output=True, text=True, timeout=CALL_SECONDS,
                          **options)


def eventually(condition):
    """Waits for a condition. The limit only turns a hang into a failure."""
    limit = time.monotonic() + WAIT_SECONDS
    while not condition():
        assert time.monotonic() < limit, "gave up waiting"
        time.sleep(0.005)


def skip_without(tool):
    if os.environ.get("CI"):
        pytest.fail(f"{tool} is not installed")
    pytest.skip(f"{tool} is not installed")


def public_heightmap(name):
    """The path of one of the public test files, which are not part of the repository."""
    folder = os.environ.get("TERRANE_HEIGHTMAPS")
    if not folder or not (Path(folder) / name).exists():
        pytest.skip("the public test heightmaps are not here; set TERRANE_HEIGHTMAPS")
    return Path(folder).resolve() / name


def node(script, *arguments):
    """The JSON that one of the scripts in node/ prints."""
    folder = Path(__file__).parent / "node"
    if not (folder / "node_modules").exists():
        skip_without("node/node_modules")
    return json.loads(subprocess.check_output(["node", folder / script, *arguments], timeout=CALL_SECONDS))


def query(kind, x=0, z=0, lod=0, **fields):
    if kind == "mask":
        fields.setdefault("mask", "high")
    return api.TileQuery(kind=tiles_pb2.TileKind.Value(f"TILE_KIND_{kind.upper()}"),
                         address={"x": x, "z": z, "lod": lod}, **fields)


def heights_of(replies):
    values = np.concatenate([np.array(reply.part.heights, "<f4") for reply in replies])
    return values.reshape(-1, replies[0].part.rows.width)


def error_of(call):
    """The code and message that a call fails with."""
    with pytest.raises(grpc.RpcError) as caught:
        call()
    return caught.value.code().name, caught.value.details()


def cli(server, *arguments):
    """What a command reports in JSON. It must succeed."""
    result = server.cli(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def add(server, toml, **options):
    request = edit_service_pb2.ApplyEditsRequest(operations=[{"add": {"toml": toml}}], options=options)
    return server.edits.ApplyEdits(request, timeout=60)


def fetch(server, path, body=None, headers={}, method=None):
    connection = http.client.HTTPConnection(server.http_address, timeout=CALL_SECONDS)
    connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def call(server, method, **fields):
    """The reply to a call in JSON over HTTP, such as "QueryService/Find". It must succeed."""
    response = fetch(server, f"/v1/terrane.v1.{method}", json.dumps(fields))
    assert response.status == 200, response.body
    return json.loads(response.body)


def length_of(points):
    """Of a path, on the map."""
    return np.linalg.norm(np.diff(np.array(points)[:, [0, 2]], axis=0), axis=1).sum()


def peak_megabytes(server):
    return megabytes(server, "VmHWM")


def megabytes(server, figure):
    return int(re.search(rf"{figure}:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1024


class Server:
    def __init__(self, folder, flags, recipes, env=None, wrapper=()):
        command = [*wrapper, BIN / "terrane-server", *ANY_PORTS, "--data", folder / "data", "--disk-cache", "0",
                   *map(str, flags)]
        for index, recipe in enumerate(recipes):
            (folder / f"{index}.toml").write_text(recipe)
            command += ["--world", folder / f"{index}.toml"]
        self.log = folder / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=log,
                                            text=True, env={**os.environ, **(env or {})})
        line = self.process.stdout.readline()
        ready = re.fullmatch(r"Serving gRPC on (\S+) and HTTP on https?://(\S+)\n", line)
        assert ready, self.log.read_text()
        self.address, self.http_address = ready.groups()
        self.exit_code = 0
        self.channels = []
        self.channel = self.connect()
        self.tiles = tile_service_pb2_grpc.TileServiceStub(self.channel)
        self.worlds = world_service_pb2_grpc.WorldServiceStub(self.channel)
        self.edits = edit_service_pb2_grpc.EditServiceStub(self.channel)
        self.files = file_service_pb2_grpc.FileServiceStub(self.channel)
        self.admin = world_admin_service_pb2_grpc.WorldAdminServiceStub(self.channel)

    def connect(self):
        """A connection of its own, with gRPC's default limits."""
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        self.channels.append(grpc.insecure_channel(self.address, options))
        return self.channels[-1]

    def new_client(self):
        return tile_service_pb2_grpc.TileServiceStub(self.connect())

    def get(self, kind, x=0, z=0, lod=0, timeout=CALL_SECONDS, **fields):
        """The replies to the call for one tile of this kind."""
        name = f"Get{kind.capitalize()}Tile"
        if kind == "mask":
            fields.setdefault("mask", "high")
        request = getattr(api, f"{name}Request")(address={"x": x, "z": z, "lod": lod}, **fields)
        return list(getattr(self.tiles, name)(request, timeout=timeout))

    def cli(self, *arguments, **options):
        return run("terrane", *arguments, "--server", self.address, **options)

    def http(self, path, method="GET"):
        response = fetch(self, path, method=method)
        return response.status, response.body.decode()

    def metric(self, name, if_absent=None):
        found = re.search(rf"^terrane_{re.escape(name)} (\S+)$", self.http("/metrics")[1], re.M)
        return float(found[1] if found else if_absent)

    def generated(self, kind="height"):
        return self.metric(f'tiles_generated_total{{kind="{kind}"}}')

    def kill(self):
        self.exit_code = -signal.SIGKILL
        self.process.kill()

    def stop(self):
        for channel in self.channels:
            channel.close()
        self.process.terminate()
        try:
            assert self.process.wait(timeout=60) == self.exit_code, self.log.read_text()
        finally:
            self.process.kill()
            self.process.stdout.close()
