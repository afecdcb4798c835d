"""What is installed or packaged works away from the checkout, and other projects can use the client."""

import os
import re
import subprocess

import pytest
from harness import ANY_PORTS, BIN, HILLS, ROOT, eventually
from programs import output, running, sanitizer_flags, tool

SERVER_ONLY = ["Boost", "CLI11", "fmt", "hiredis", "hwy", "JPEG", "meshoptimizer", "OpenEXR", "PNG", "PostgreSQL",
               "prometheus-cpp", "spdlog", "SQLite3", "TIFF", "TinyGLTF", "tomlplusplus"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Installed in one folder and then moved, so nothing can rely on its path."""
    folder = tmp_path_factory.mktemp("installed")
    output("cmake", "--install", BIN.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def configure_game(build, *flags):
    """Configures tests/package on a machine that seems to lack what only the server needs."""
    sanitizers = " ".join(sanitizer_flags())
    output("cmake", "-S", ROOT / "tests/package", "-B", build, "-G", "Ninja", f"-DCMAKE_C_FLAGS={sanitizers}",
           f"-DCMAKE_CXX_FLAGS={sanitizers}", *(f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in SERVER_ONLY),
           *flags)


def assert_serves_worlds_and_viewer(prefix, folder):
    log = folder / "log"
    with running(log, prefix / "bin/terrane-server", *ANY_PORTS, cwd=folder) as server:
        eventually(lambda: "Serving gRPC" in log.read_text() or server.poll() is not None)
        address, site = re.search(r"Serving gRPC on (\S+) and HTTP on (\S+)", log.read_text()).groups()
        worlds = output(prefix / "bin/terrane", "world", "list", "--server", address)
        assert all(recipe.stem in worlds for recipe in (ROOT / "worlds").glob("*.toml"))
        assert "WebGL" in output(tool("curl"), "-fsS", "--noproxy", "*", f"{site}/viewer.js")
    # The command line finds the server beside it.
    output(prefix / "bin/terrane", "get", "height", "--tile", "0,0", "-o", "tile.r32", "--world",
           prefix / "share/terrane/worlds/classic.toml", cwd=folder)
    assert (folder / "tile.r32").stat().st_size == 257 * 257 * 4


def test_an_installed_server_has_its_worlds_and_viewer(installed, tmp_path):
    assert_serves_worlds_and_viewer(installed, tmp_path)
    assert subprocess.run(["grep", "-rl", ROOT, *installed.glob("lib*/cmake"), installed / "include"]).returncode == 1


def test_the_debian_packages_hold_a_server_and_name_its_libraries(tmp_path):
    tool("dpkg-shlibdeps")
    output("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", tmp_path)
    packages = {file.name.split("_")[0]: file for file in tmp_path.glob("*.deb")}
    assert packages.keys() == {"terrane", "libterrane1", "libterrane-dev"}
    assert "libgrpc++" in output("dpkg-deb", "--field", packages["terrane"], "Depends")
    assert "libsqlite3" not in output("dpkg-deb", "--field", packages["libterrane1"], "Depends")
    output("dpkg-deb", "--extract", packages["terrane"], tmp_path / "root")
    assert (tmp_path / "root/usr/lib/systemd/system/terrane.service").is_file()
    assert_serves_worlds_and_viewer(tmp_path / "root/usr", tmp_path)


def assert_game_builds_and_runs(build, serve):
    output("cmake", "--build", build, "--parallel", os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count()))
    server = serve(recipes=[HILLS])
    assert output(build / "game", server.address) == "12.5\n"
    assert "ground 12.500 m at LOD 0" in output(build / "game_loop", server.address, 0)


def test_a_project_finds_the_installed_client(installed, serve, tmp_path):
    configure_game(tmp_path, f"-DCMAKE_PREFIX_PATH={installed}")
    assert_game_builds_and_runs(tmp_path, serve)


def test_a_project_fetches_the_client_without_the_servers_dependencies(serve, tmp_path):
    """It fetches the last commit. Compiling the client again takes minutes, so only scripts/check-deep does that."""
    commit = output(tool("git"), "rev-parse", "HEAD", cwd=ROOT).strip()
    configure_game(tmp_path, f"-DTERRANE_GIT_URL={ROOT.as_uri()}", f"-DTERRANE_GIT_TAG={commit}")
    commands = output("ninja", "-C", tmp_path, "-t", "commands")
    folders = set(re.findall(r"-o \S+/terrane-build/(core/\w+|\w+)\S+\.o ", commands))
    assert folders == {"client", "core/base", "core/ray", "core/tile", "proto", "support"}
    if os.environ.get("TERRANE_BUILD_FETCHED"):
        assert_game_builds_and_runs(tmp_path, serve)


def test_a_checkout_with_windows_settings_has_the_same_scripts(tmp_path):
    output("git", "-C", ROOT, "-c", "core.autocrlf=true", "checkout-index", "--all", f"--prefix={tmp_path}/")
    scripts = [path for path in (tmp_path / "scripts").rglob("*") if path.is_file()]
    assert scripts and not [path for path in scripts if b"\r" in path.read_bytes()]
