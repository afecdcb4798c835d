"""Commands that need no running server, and `terrane init`."""

import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from exported import failure, no_server
from harness import BIN, HILLS, RAISE_ALL, SLOW, add, cli, eventually, heights_of, run
from PIL import Image
from programs import free_ports
from terrane.v1.edit_service_pb2 import ApplyEditsRequest


@pytest.fixture
def environment(tmp_path):
    with no_server(tmp_path / "temporary") as variables:
        yield variables
    assert list((tmp_path / "temporary").iterdir()) == []


@pytest.fixture
def terrane(tmp_path, environment):
    return lambda *arguments, **more: run("terrane", *arguments, cwd=tmp_path, env=environment | more)


def test_a_recipe_file_gives_what_a_server_would(terrane, hills, tmp_path):
    name = "-my $(world); é.toml"
    (tmp_path / name).write_text(HILLS)
    result = terrane("get", "height", "--tile", "1,2", f"--world={name}", "-o", "h.r32")
    assert (result.returncode, result.stderr) == (0, f"Starting a private server for {name}\n")
    assert (tmp_path / "h.r32").read_bytes() == heights_of(hills.get("height", 1, 2)).tobytes()
    assert sorted(os.listdir(tmp_path)) == [name, "h.r32", "temporary"]


@pytest.mark.parametrize("command", [
    "probe --at 5,5", "environment", "ray --from 0,99,0 --to 9,-99,9", "find --near 0,0 --count 2",
    "sites --mask high --near 0,0 --within 60 --count 2", "path --from 0,0 --to 9,9", "walkable --near 5,5"])
def test_every_question_takes_a_recipe_file(terrane, hills, tmp_path, command):
    (tmp_path / "my.toml").write_text(HILLS)
    assert json.loads(terrane(*command.split(), "--world", "my.toml", "--json").stdout) == cli(hills, *command.split())


@pytest.mark.parametrize("command", ["fly", "bake", "edit list", "edit undo", "world history", "world compact",
                                     "token list"])
def test_a_command_that_needs_a_server_says_what_to_do_with_a_recipe_file(terrane, hills, command):
    for variables in [{}, {"TERRANE_SERVER": hills.address}]:
        assert "terrane world put" in failure(terrane(*command.split(), "--world", "my.toml", **variables))


def test_a_servers_world_may_be_named_like_a_file(serve):
    server = serve(recipes=['name = "odd.toml"'])
    assert cli(server, "probe", "--at", "0,0", "--world", "odd.toml")["height"] == 0


def test_with_no_server_the_bundled_worlds_are_served(terrane, environment):
    result = terrane("map", "--world", "classic", "--tiles", "0,0", "-o", "map.png", "--json")
    assert json.loads(result.stdout)["world"] == "classic"
    assert f"{environment['TERRANE_DEFAULT_SERVER']}; starting a private server" in result.stderr


def shut_down(server):
    server.kill()
    server.process.wait()


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("folder", ["terrane-data", "named"])
def test_with_its_server_down_a_bundled_world_has_its_edits(terrane, serve, tmp_path, folder):
    server = serve("--data", tmp_path / folder)
    unedited = heights_of(server.get("height", world="classic"))
    server.edits.ApplyEdits(ApplyEditsRequest(world="classic", operations=[{"add": {"toml": RAISE_ALL}}]))
    variables = {"TERRANE_DATA": folder} if folder == "named" else {}
    get = ["get", "height", "--world", "classic", "--tile", "0,0", "-o", "h.r32"]
    assert "a server is using them" in failure(terrane(*get, **variables))
    shut_down(server)
    before = files_in(tmp_path / folder)
    assert f"a copy of the worlds in {folder}" in terrane(*get, **variables).stderr
    assert np.array_equal(np.fromfile(tmp_path / "h.r32", "<f4"), unedited.ravel() + 1)
    for command in [["map", "-o", "map.png"], ["export", "--for", "geotiff", "-o", "out"]]:
        report = terrane(*command, "--world", "classic", "--tiles", "0,0", "--revision", 2, **variables)
        assert report.returncode == 0, report.stderr
    assert files_in(tmp_path / folder) == before


def test_a_server_leaves_word_of_its_store_and_its_default_world(terrane, serve, tmp_path):
    address = f"127.0.0.1:{free_ports(1)[0]}"
    variables = {"XDG_STATE_HOME": str(tmp_path / "state"), "TERRANE_DEFAULT_SERVER": address}
    server = serve("--listen", address, "--data", tmp_path / "far away", recipes=[HILLS], env=variables)
    add(server, RAISE_ALL)
    edited = heights_of(server.get("height")).tobytes()
    shut_down(server)
    assert (tmp_path / "far away").stat().st_mode & 0o777 == 0o700
    get = ["get", "height", "--tile", "0,0", "-o", "h.r32"]
    assert terrane(*get, **variables).returncode == 0 and (tmp_path / "h.r32").read_bytes() == edited

    shut_down(serve("--data", tmp_path / "terrane-data"))
    assert "far away or in terrane-data" in failure(terrane(*get, **variables))
    assert "hills" in terrane(*get, **variables, TERRANE_DATA="far away").stdout
    assert "the bundled worlds" in terrane(*get, "--world", "classic", **variables, TERRANE_DATA="none").stderr


def test_a_store_that_is_out_of_reach_is_not_replaced(terrane, start_cluster, tmp_path):
    cluster = start_cluster(HILLS, replicas=1)
    get = ["get", "height", "--tile", "0,0", "-o", "h.r32"]
    assert "$TERRANE_STORE" in failure(terrane(*get, TERRANE_STORE=cluster.store.url))
    # The replica has left its own note, and the proxy gets one from the first command.
    for part in (cluster.proxy, *cluster.replicas):
        variables = {"XDG_STATE_HOME": os.environ["XDG_STATE_HOME"], "TERRANE_DEFAULT_SERVER": part.address}
        assert terrane(*get, **variables).returncode == 0
        part.kill()
        assert "cannot be read without it" in failure(terrane(*get, **variables))


def test_a_running_default_server_is_used(terrane, hills):
    result = terrane("get", "height", "--tile", "0,0", "-o", "h.r32", TERRANE_DEFAULT_SERVER=hills.address)
    assert "hills" in result.stdout and result.stderr == ""


def test_a_named_server_is_never_replaced(terrane, environment):
    closed = environment["TERRANE_DEFAULT_SERVER"]
    command = ["export", "--for", "unity", "--tiles", "0,0", "-o", "out"]
    for result in [terrane(*command, "--server", closed), terrane(*command, TERRANE_SERVER=closed),
                   terrane("world", "list")]:
        assert f"no Terrane server answers at {closed}" in failure(result) and result.stderr.count("\n") == 1
    assert "world put" in failure(terrane(*command, "--server", closed, "--world", "my.toml"))


def test_a_recipes_errors_and_warnings_come_through(terrane, tmp_path):
    command = ["get", "height", "--tile", "0,0", "--world", "my.toml", "-o", "h.r32"]
    assert "my.toml: No such file" in failure(terrane(*command))
    (tmp_path / "my.toml").write_text('name = "my"\nsea_levle = 0\n')
    assert "my.toml:2" in failure(terrane(*command))
    Image.fromarray(np.arange(64, dtype="u1").reshape(8, 8)).save(tmp_path / "coarse.png")
    (tmp_path / "my.toml").write_text('name = "my"\nheight = [{ type = "stamp", image = "coarse.png" }]')
    result = terrane(*command)
    assert result.returncode == 0 and "warning: " in result.stderr and "terraces" in result.stderr


def children_of(process):
    return [int(child) for task in Path(f"/proc/{process}/task").iterdir()
            for child in (task / "children").read_text().split()]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_the_server_and_its_data_go_when_the_command_is_killed(environment, tmp_path, stop):
    (tmp_path / "slow.toml").write_text(SLOW)
    command = [BIN / "terrane", "export", "--world", "slow.toml", "--for", "geotiff", "-o", "out"]
    with subprocess.Popen([*command, "--tiles", "0,0:30,30"], cwd=tmp_path, env=environment,
                          start_new_session=True) as process:
        eventually((tmp_path / "out/.terrane-unfinished").exists)
        (keeper,) = children_of(process.pid)
        (server,) = children_of(keeper)
        assert b"TERRANE_ADMIN_TOKEN=" in Path(f"/proc/{server}/environ").read_bytes()
        os.killpg(process.pid, stop)  # As a terminal does.
    eventually(lambda: not Path(f"/proc/{server}").exists() and not os.listdir(tmp_path / "temporary"))
    subprocess.run([*command, "--area", "0,0:8,8"], cwd=tmp_path, env=environment, check=True)
    assert not (tmp_path / "out/.terrane-unfinished").exists()


def test_init_writes_a_recipe_that_works_and_replaces_nothing(terrane, tmp_path):
    assert "terrane map --world world.toml" in terrane("init").stdout
    assert terrane("init", 'My "Valley"').returncode == 0
    check = run("terrane-server", "--check", "--world", tmp_path / 'My "Valley".toml')
    assert (check.stdout, check.stderr) == ("my-valley: ok\n", "")
    result = terrane("export", "--world", "world.toml", "--for", "geotiff", "--lod", 2, "-o", "out", "--json")
    lowest, highest = json.loads(result.stdout)["heights"]
    assert lowest < 0 < 100 < highest
    (tmp_path / "world.toml").write_text("mine")
    assert "exists already" in failure(terrane("init")) and (tmp_path / "world.toml").read_text() == "mine"
