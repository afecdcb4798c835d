"""Records the streams in this folder again, from the programs in the folder that is its argument."""

import contextlib
import copy
import gzip
import importlib
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from compact import make_plain
from faults import broken_compact, broken_order, broken_parts, broken_values, of_feed
from outcomes import outcome

HERE = Path(__file__).resolve().parent
SMALL = """
name = "small"
sea_level = 0
grid.cells = 32
height = [{ type = "noise", wavelength = 60, amplitude = 3, base = 2, octaves = 2 },
          { type = "river", points = [[-40, 36], [10, 40]], width = 3 }]
surface = [{ name = "grass" }, { name = "rock", where = { slope = [8, 90] } }]
species = [{ name = "pine", density = 100, spacing = 3, radius = 0.4, variants = 3 }]
cover = [{ name = "clover", where = { height = [2, inf] } }]
"""
MASK = 'mask = [{ name = "high", height = [2, inf] }]'
# Its tiles come in several parts. Each row has one height of its own, so they compress well and their order shows.
LARGE = """
name = "large"
sea_level = 0
grid.cells = 512
height = [{ type = "stamp", image = "ramp.r32", pixels = [2, 2], center = [0, 0], size = 4096, falloff = 0 }]
"""
# It has cliffs, and more mixtures of surfaces than a palette's short symbols can name.
ROUGH = """
name = "rough"
grid.cells = 128
height = [{ type = "noise", wavelength = 200, amplitude = 40, octaves = 1 }, { type = "terrace", step = 30 }]
surface = [{ name = "grass" }, { name = "rock", where = { noise = { wavelength = 90 } } },
           { name = "sand", where = { noise = { wavelength = 70 } } },
           { name = "mud", where = { noise = { wavelength = 50 } } }]
"""
CRATER = '[[height]]\ntype = "stamp"\nshape = "crater"\ncenter = [16, 48]\nsize = 8\nheight = 2\n'
KINDS = "height splat vegetation water mask nav mesh collision nav_geometry cover control color"
PACKED_KINDS = KINDS.replace("mesh collision nav_geometry", "")
CLOSE_KINDS = ["vegetation", "nav", "collision", "nav_geometry", "cover"]


class Call:
    """One call of StreamView over a WebSocket, with all that it has brought."""

    def __init__(self, address: str, world: str, kinds: str, encoding: str = "ENCODING_PLAIN",
                 min_lod: int = 0) -> None:
        self.api = importlib.import_module("terrane.v1.stream_service_pb2")
        self.socket = importlib.import_module("websocket").create_connection(
            f"ws://{address}/v1/terrane.v1.StreamService/StreamView", timeout=60, http_no_proxy=["127.0.0.1"])
        feeds = [{"query": {"kind": f"TILE_KIND_{kind.upper()}", "mask": "high" if kind == "mask" else ""},
                  "reach": 2 if kind in CLOSE_KINDS else 0} for kind in kinds.split()]
        self.settings = {"world": world, "feeds": feeds, "view_distance": 2, "encoding": encoding, "min_lod": min_lod}
        self.messages: list[Any] = []
        self.sequence = 0

    def settle(self, x: float, z: float, revision: int = 1) -> list[Any]:
        """Moves the viewer, and reads until the view is complete."""
        self.sequence += 1
        request = self.api.StreamViewRequest(settings=self.settings if self.sequence == 1 else None,
                                             viewers=[{"position": {"x": x, "z": z}}], sequence=self.sequence)
        self.socket.send_binary(request.SerializeToString())
        while True:
            frame = self.socket.recv()
            assert isinstance(frame, bytes), frame
            self.messages.append(self.api.StreamViewResponse.FromString(frame))
            update = self.messages[-1].update
            if update.complete and update.sequence == self.sequence and update.revision.number >= revision:
                return self.messages


@contextlib.contextmanager
def serving(programs: Path) -> Iterator[tuple[str, str]]:
    """The gRPC and HTTP addresses of a server of the recipes in the current folder."""
    with subprocess.Popen([programs / "terrane-server", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--data",
                           "data", "--world", "small.toml", "--world", "large.toml", "--world", "rough.toml"],
                          stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        try:
            words = server.stdout.readline().split()
            yield words[3], words[-1].removeprefix("http://")
        finally:
            server.terminate()


def record(programs: Path) -> dict[str, list[Any]]:
    recipes = {"small": SMALL + MASK, "large": LARGE, "rough": ROUGH, "crater": CRATER, "maskless": SMALL}
    for name, text in recipes.items():
        Path(f"{name}.toml").write_text(text)
    Path("ramp.r32").write_bytes(struct.pack("<4f", -40, -40, 30, 30))
    with serving(programs) as (grpc, http):
        streams = {"every_kind": Call(http, "small", KINDS).settle(-16, 48),
                   "packed": Call(http, "small", PACKED_KINDS, "ENCODING_PACKED").settle(-16, 48),
                   "compact": Call(http, "small", PACKED_KINDS, "ENCODING_COMPACT").settle(-16, 48),
                   "compact_and_coarse": Call(http, "rough", "height splat color control", "ENCODING_COMPACT",
                                              min_lod=1).settle(99, 99),
                   "compact_in_parts": Call(http, "large", "height water", "ENCODING_COMPACT").settle(256, 256),
                   "tiles_in_parts": Call(http, "large", "height water").settle(256, 256)}
        walk = Call(http, "small", "height mask")
        walk.settle(-16, 48)
        walk.settle(16, 48)
        for revision, command in enumerate(["edit add crater.toml", "world put maskless.toml"], 2):
            subprocess.run([programs / "terrane", *command.split(), "--server", grpc, "--world", "small"], check=True)
            streams["moves_edits_and_errors"] = walk.settle(16, 48, revision)
    return streams


def save(sound: dict[str, list[Any]]) -> None:
    plain = [copy.deepcopy(message) for name, messages in sound.items() if name != "packed" for message in messages]
    for content in (message.tile.content for message in plain if message.HasField("tile")):
        make_plain(getattr(content, content.WhichOneof("result")))
    in_parts, walk = sound["tiles_in_parts"], sound["moves_edits_and_errors"]
    broken = {**broken_parts(in_parts), **broken_values(sound["every_kind"], sound["packed"]), **broken_order(walk),
              **broken_compact(sound["compact"])}
    sound["ends_within_a_tile"] = [in_parts[0], *of_feed(in_parts, "water")[:2]]
    unknown = b"\xc0\x3e\x01"  # Field 1000, from some later server.
    sound["unknown_fields"] = [message.FromString(message.SerializeToString() + unknown)
                               for message in [walk[0], type(walk[0])(), *walk[1:]]]
    (HERE / "recorded").mkdir(exist_ok=True)
    for old in (HERE / "recorded").iterdir():
        old.unlink()
    sections = []
    for name, messages in {**sound, **broken}.items():
        frames = [message if isinstance(message, bytes) else message.SerializeToString() for message in messages]
        stream = b"".join(struct.pack("<I", len(frame)) + frame for frame in frames)
        (HERE / f"recorded/{name}.stream.gz").write_bytes(gzip.compress(stream, mtime=0))
        lines = outcome(messages[:-1] if name in broken else messages, name in broken, plain)
        sections.append("\n".join([f"[{name}]", *lines]) + "\n")
    (HERE / "expected.txt").write_text("\n".join(sections))


def main() -> None:
    programs, protos = Path(sys.argv[1]).resolve(), HERE.parents[1] / "proto"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        subprocess.run(["protoc", f"--proto_path={protos}", "--python_out=.", *protos.rglob("*.proto")], check=True)
        sys.path.insert(0, folder)
        save(record(programs))


if __name__ == "__main__":
    main()
