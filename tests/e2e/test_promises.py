"""What each release left in tests/promises still works."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest
from harness import BIN, ROOT
from programs import c_compiler, output, tool

PROMISES = ROOT / "tests/promises"
FAULTS = tomllib.loads((PROMISES / "corrections.toml").read_text())["fault"]
OTHER = 'name = "other"'


@pytest.fixture(params=sorted(folder.name for folder in PROMISES.glob("[0-9]*")))
def release(request):
    return PROMISES / request.param


def serve_data_folder(serve, release, tmp_path):
    return serve("--data", shutil.copytree(release / "data", tmp_path / "data"), recipes=[OTHER])


def as_corrected(recorded):
    """A release's answers with what CHANGELOG.md names: higher limits for paths, and costs divided by the least."""
    if isinstance(recorded, list):
        return [as_corrected(item) for item in recorded]
    if not isinstance(recorded, dict):
        return recorded
    if "maxPathTiles" not in recorded:
        return {key: as_corrected(value) for key, value in recorded.items()}
    least = min(1, *(area["cost"] for area in recorded["areas"]))
    return recorded | {"maxPathTiles": 32768, "maxPathDistance": 100000,
                       "areas": [area | {"cost": pytest.approx(area["cost"] / least)} for area in recorded["areas"]]}


def assert_answers_as_it_did(server, release):
    answers = json.loads(output(sys.executable, PROMISES / "old_client.py", release / "api.binpb", server.address))
    expected = as_corrected(json.loads((release / "answers.json").read_text()))
    for fault in FAULTS:
        corrected = fault.get("answers", {}).get(release.name, {})
        expected |= corrected | {"tiles": expected["tiles"] | corrected.get("tiles", {})}
    assert answers == expected
    # These follow from edits.toml and record.py, so a wrong recording cannot pass.
    assert answers["patch_height"] == 77.5
    assert (answers["first_request"], answers["another_request"]) == ("ALREADY_EXISTS", "11")
    assert answers["undone"] == "4"
    assert len(answers["edits"]) == 9 and answers["has_mesh"]


def test_this_version_is_recorded():
    version = output(BIN / "terrane", "--version").split()[-1]
    assert (PROMISES / version.rpartition(".")[0]).is_dir(), "run tests/promises/record.py"


def test_the_api_breaks_no_client(release, tmp_path):
    breaking = [tool("buf"), "breaking", "--against", release / "api.binpb"]
    output(*breaking, ROOT / "proto")

    broken = shutil.copytree(ROOT / "proto", tmp_path / "proto") / "terrane/v1/tile_service.proto"
    broken.write_text(broken.read_text().replace("bool headers_only = 5;", "bool headers_only = 55;"))
    assert "headers_only" in subprocess.run([*breaking, tmp_path / "proto"], capture_output=True, text=True).stdout


def test_an_old_client_reads_and_edits_an_old_data_folder(serve, release, tmp_path):
    assert_answers_as_it_did(serve_data_folder(serve, release, tmp_path), release)


def test_an_old_archive_restores(serve, release):
    server = serve(recipes=[OTHER])
    restored = server.cli("world", "restore", release / "world.terrane")
    assert restored.returncode == 0, restored.stderr
    assert_answers_as_it_did(server, release)


def test_an_old_plugin_works_with_this_library(serve, release, tmp_path):
    libraries = BIN.parent / "lib"
    output(*c_compiler(), PROMISES / "old_plugin.c", f"-I{release}", libraries / "libterrane.so.1",
           f"-Wl,-rpath,{libraries}", "-o", tmp_path / "plugin")
    printed = output(tmp_path / "plugin", serve_data_folder(serve, release, tmp_path).address)
    assert sorted(printed.splitlines()) == ["revision 10, error 0", "tile of 64 m, height 77.5", "tree of scale 1",
                                            "wall of 6 by 1"]
