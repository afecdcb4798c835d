"""Every reader of the view stream, held to the recordings in tests/streams."""

import base64
import gzip
import hashlib
import re
import subprocess

import pytest
from harness import BIN, ROOT
from programs import bundle_for_node, output, tool

STREAMS = ROOT / "tests/streams"
EXPECTED = {name: lines.splitlines()
            for name, lines in re.findall(r"^\[(\w+)\]\n([^[]*?)\n*(?=^\[|\Z)", (STREAMS / "expected.txt").read_text(),
                                          re.M)}
EVENTS = ("drop", "show", "refuse", "hold")
# Only the C++ client asks for packed tiles, and the viewer asks for no meshes.
NEVER_SENT = {"cpp": (), "csharp": ("packed",), "typescript": ("packed", "mesh"), "godot": ("packed",)}
NOT_DRAWN = r"(depths|flow_.) |\w+ (mesh|collision|nav_geometry|control) "


@pytest.fixture(scope="module")
def cpp():
    return [BIN / "terrane-replay"]


@pytest.fixture(scope="module")
def csharp(tmp_path_factory):
    program = tmp_path_factory.mktemp("mono") / "replay.exe"
    output(tool("mcs"), "-r:System.Net.Http", f"-out:{program}", STREAMS / "Replay.cs",
           *(ROOT / "client/unity/Runtime/Client").glob("*.cs"))
    return ["mono", program]


@pytest.fixture(scope="module")
def typescript(tmp_path_factory):
    program = tmp_path_factory.mktemp("node") / "replay.mjs"
    program.write_bytes(bundle_for_node("replay"))
    return ["node", program]


def with_digest(line):
    if line.startswith(EVENTS):
        return line
    head, values = line.rsplit(" ", 1)
    return f"{head} {hashlib.sha256(base64.b64decode(values)).hexdigest()[:12]}"


def test_every_recording_has_an_outcome():
    assert {path.name for path in (STREAMS / "recorded").iterdir()} == {f"{name}.stream.gz" for name in EXPECTED}


@pytest.mark.parametrize("reader, name", [(reader, name) for reader in ["cpp", "csharp", "typescript"]
                                          for name in EXPECTED if not name.startswith(NEVER_SENT[reader])])
def test_a_reader_gives_the_expected_outcome(request, reader, name):
    stream = gzip.decompress((STREAMS / f"recorded/{name}.stream.gz").read_bytes())
    printed = subprocess.check_output(request.getfixturevalue(reader), input=stream, timeout=120).decode()
    expected = [line for line in EXPECTED[name]
                if reader != "typescript" or line.startswith(EVENTS) or not re.match(NOT_DRAWN, line)]
    assert list(map(with_digest, printed.splitlines())) == expected
