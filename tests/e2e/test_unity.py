"""The Unity package's client, on Mono. Its engine layer needs Unity, and is not run."""

import json
import os
import re
import signal
import subprocess
import sys

import certificates
import numpy as np
import pytest
from callers import ADMIN, WITH_TOKENS
from harness import HILLS, ROOT, SLOW, cli, heights_of
from listener import as_if_remote, listener
from mono import CHECKS, CLIENT, PACKAGE, build_with_client, mcs
from programs import output, tool
from questions import QUESTIONS, cast, random_rays
from tilted import serve_tilted
from viewer import slow_joiner


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    program = build_with_client(tmp_path_factory.mktemp("mono"), "client_checks/*.cs")
    return lambda scenario, server: ["mono", program, scenario, server.http_address]


def printed(command, **variables):
    # A locale with decimal commas must change nothing.
    text = subprocess.check_output(command, text=True, timeout=180,
                                   env={**os.environ, "LANG": "de_DE.UTF-8", **variables})
    return {name: np.array(values, float) for name, *values in map(str.split, text.splitlines())}


def test_a_tilted_plane_lands_the_right_way_round(command, serve, tmp_path):
    arrays = printed(command("layouts", serve_tilted(serve, tmp_path)))
    corner, size = arrays["frame"].reshape(2, 3)
    assert list(corner) == [0, -100, -64] and list(size) == [64, 400, 64]
    # Unity's z runs north, so the world's z is its negative.
    y, x = np.mgrid[:65, :65]
    heights = corner[1] + size[1] * arrays["heights"].reshape(65, 65)
    assert np.allclose(heights, x + 2 * -(corner[2] + y), atol=1e-3)
    assert np.allclose(corner + size * arrays["tree"][:3], [10, 110, -50], atol=1e-3)
    assert np.allclose(arrays["tree"][3:], [np.pi / 2, 2])

    def middle(weights, places):
        return [places @ weights.sum(0) / weights.sum(), -(corner[2] + places @ weights.sum(1) / weights.sum())]

    alphamaps = arrays["alphamaps"].reshape(64, 64, 2)
    assert list(arrays["surfaces"]) == [0, 2] and np.allclose(alphamaps.sum(2), 1)
    assert np.allclose(middle(alphamaps[..., 1], np.linspace(0, 64, 64)), [50, 10], atol=0.05)
    assert np.allclose(middle(arrays["details"].reshape(64, 64), np.arange(0.5, 64)), [10, 44])
    assert np.allclose(middle(1 - arrays["holes"].reshape(64, 64), np.arange(0.5, 64)), [20, 6])


def test_a_rays_tile_whose_lists_would_be_endless_is_refused(tmp_path):
    mcs("-r:System.Net.Http", f"-out:{tmp_path}/wide.exe", CHECKS / "WideShapes.cs", *CLIENT)
    few, many = (subprocess.check_output(["mono", tmp_path / "wide.exe", count], text=True, timeout=60)
                 for count in ["2", "65536"])
    assert few == "2\n" and "too many wide shapes" in many


def test_sculpting_comes_back_as_an_edit_of_those_samples_alone(command, serve):
    server = serve(recipes=[HILLS])
    expected = heights_of(server.get("height"))
    printed(command("sculpt", server))
    expected[64 - 10, 20], expected[64 - 40, 30] = 250, -50
    assert np.array_equal(heights_of(server.get("height")), expected)
    assert [edit["author"] for edit in json.loads(server.cli("edit", "list", "--json").stdout)] == ["Zoë"]


@pytest.mark.parametrize("cells", [64, 512])
def test_single_calls_agree_with_grpc(command, serve, cells):
    server = serve(recipes=[HILLS.replace("= 64", f"= {cells}")])
    arrays = printed(command("calls", server))
    assert np.array_equal(arrays["heights"], heights_of(server.get("height", -1, 1)).ravel())
    pieces = [piece for reply in server.get("nav", -1, 1) for piece in reply.part.detour_tiles]
    assert arrays["detour"].sum() == sum(map(len, pieces)) > 0


def test_questions_get_the_answers_that_other_clients_do(command, serve, tmp_path):
    server = serve(recipes=[QUESTIONS])
    rays = random_rays(2000)
    np.array([[*ray["from"].values(), *ray["to"].values(), ray["water"]] for ray in rays]).tofile(tmp_path / "rays")
    arrays = printed(command("questions", server), RAYS=tmp_path / "rays")
    for caster in ["asked", "streamed"]:
        assert arrays[caster].reshape(-1, 9).tolist() == cast(server, rays)
    found = cli(server, "find", "--species", "ore", "--near", "5,0", "--count", 3)
    assert list(arrays["found"]) == [one["x"] for one in found]
    assert list(arrays["explained"]) == [cli(server, "explain", "--species", "ore", "--area", "0,0:99,99")["got"]]
    sites = cli(server, "sites", "--mask", "{ slope = [0, 8] }", "--near", "9,0", "--within", 99, "--count", 3,
                "--spacing", 20, "--reachable-from", "9,0")
    assert list(arrays["sites"]) == [site["x"] for site in sites]
    for name, points in {"path": cli(server, "path", "--from", "9,0", "--to", "90,-20")["points"],
                         "walkable": cli(server, "walkable", "--near", "30,17,30"),
                         "random": cli(server, "walkable", "--near", "9,0", "--within", 30, "--random", 4)}.items():
        assert arrays[name] == pytest.approx(np.ravel(points), abs=1e-3)


@pytest.mark.parametrize("scenario", ["crowd", "budget", "terrains"])
def test_streaming(command, serve, scenario):
    printed(command(scenario, serve(recipes=[HILLS])))


def test_a_stream_says_when_it_waits_to_join(command, serve):
    server = serve("--threads", 1, recipes=[HILLS, SLOW])
    with slow_joiner(server):
        client = subprocess.Popen(command("waiting", server), stdout=subprocess.PIPE, text=True)
        told = client.stdout.readline()
    client.communicate()
    assert (told, client.returncode) == ("behind 1\n", 0)


def test_a_stream_resumes_after_a_restart(command, serve):
    server = serve(recipes=[HILLS])
    with subprocess.Popen(command("resume", server), stdout=subprocess.PIPE, text=True) as client:
        assert client.stdout.readline() == "loaded\n"
        server.kill()
        assert client.stdout.readline() == "lost\n"
        serve("--http", server.http_address, recipes=[HILLS])
    assert client.returncode == 0


def test_a_stream_notices_a_dead_link_but_not_an_idle_one(command, serve):
    server = serve(recipes=[HILLS])
    with subprocess.Popen(command("silence", server), stdout=subprocess.PIPE, text=True) as client:
        idle = client.stdout.readline()
        server.process.send_signal(signal.SIGSTOP)
        lost = client.stdout.readline()
        server.process.send_signal(signal.SIGCONT)
    assert (idle, client.returncode) == ("idle\n", 0) and "has stopped answering" in lost


def test_water_and_slabs_are_meshes_that_face_outwards_in_unitys_axes(command, serve):
    arrays = printed(command("meshes", serve(recipes=["""
        name = "pool"
        grid.cells = 64
        sea_level = -1
        height = [{ type = "constant", height = -3, where = { box = { center = [20, 10], size = [21, 11] } } }]
        platform = [{ center = [40, 50], size = [10, 4], top = 7, thickness = 0.5, yaw = 30 }]
    """])))
    water, slabs = (arrays[name].reshape(-1, 6) for name in ["water", "slabs"])
    # 21 x 11 samples are wet, and each cell that touches one is covered.
    assert water[:, 1].min() > 0 and water[:, 1].sum() == pytest.approx(22 * 12) and len(water) < 22 * 12
    assert np.average(water[:, 3:], 0, water[:, 1]) == pytest.approx([20, -1, 64 - 10])
    assert slabs[:, :3].sum(0) == pytest.approx(0, abs=1e-3)
    assert (slabs[:, :3] * slabs[:, 3:]).sum() / 3 == pytest.approx(10 * 4 * 0.5, rel=1e-3)
    assert slabs[:, 3:].mean(0) == pytest.approx([40, 6.75, 64 - 50], abs=1e-3)


def test_a_settlement_has_its_name_and_plain_houses_that_face_outwards(command, vale):
    arrays = printed(command("village", vale))
    [hall] = cli(vale, "find", "--species", "hall", "--near", "90,120", "--count", 1)
    faces = arrays["faces"].reshape(-1, 6)
    assert list(arrays["center"]) == [90, 20, 256 - 120]
    assert faces[:, :3].sum(0) == pytest.approx([0, 11 * 21, 0], abs=0.01)
    assert ((faces[:, 3:] - [hall["x"], hall["y"] + 5, 256 - hall["z"]]) * faces[:, :3]).sum(1).min() > 0
    # It is longest from its front to its back, and its front was south before it was turned.
    front = np.array([-np.sin(np.radians(hall["yaw"])), -np.cos(np.radians(hall["yaw"]))])
    assert abs(np.diff(arrays["ridge"].reshape(2, 2), axis=0) @ front) == pytest.approx(21, abs=0.01)


def test_a_tunnels_rock_closes_the_holes_in_its_terrain(command, serve):
    arrays = printed(command("tunnel", serve(recipes=['name = "flat"\ngrid.cells = 64'])))
    rock, holes = arrays["rock"].reshape(-1, 6), np.argwhere(arrays["ground"].reshape(64, 64) == 0)
    assert len(holes) > 20 and rock[:, :3].sum(0) == pytest.approx([0, len(holes), 0], abs=0.01)
    assert holes.mean(0) == pytest.approx([64 - 20, 12], abs=2.5) and rock[:, 4].min() == pytest.approx(-11, abs=0.5)


def test_a_layer_too_many_goes_to_its_nearest_colour_and_grass_has_its_density(command, serve):
    arrays = printed(command("layers", serve(recipes=["""
        name = "lawn"
        grid.cells = 64
        surface = [{ name = "grass", color = "#008000" },
                   { name = "ice", color = "#e0e0ff", where = { circle = { center = [10, 32], radius = 4 } } },
                   { name = "snow", color = "#ffffff", where = { circle = { center = [45, 32], radius = 15 } } }]
        cover = [{ name = "clover", density = 2.3 }]
    """])))
    maps = arrays["alphamaps"].reshape(64, 64, 2)
    assert list(arrays["surfaces"]) == [0, 2] and np.allclose(maps.sum(2), 1) and maps[32, 10, 1] == pytest.approx(1)
    assert arrays["counts"].mean() == pytest.approx(2.3, rel=0.01)


def test_calls_and_streams_take_a_token_and_use_tls(command, serve, tmp_path):
    keys = certificates.make_all(tmp_path)
    certificates.make(keys, "127.0.0.1", "ca")  # Mono looks for an address only in the common name.
    server = serve("--tls-cert", keys / "127.0.0.1.pem", "--tls-key", keys / "127.0.0.1.key", recipes=[HILLS],
                   env=WITH_TOKENS)
    create = ["token", "create", "--world", "hills", "--json", "--token", ADMIN, "--tls-ca", keys / "ca.pem"]
    tokens = {name: json.loads(server.cli(*create, "--rights", rights).stdout)["secret"]
              for name, rights in [("READER", "read"), ("WRITER", "edit")]}
    guarded = [*command("guarded", server)[:-1], f"https://{server.http_address}"]
    home = {"HOME": tmp_path, "XDG_CONFIG_HOME": tmp_path / ".config"}
    untrusting = subprocess.run([*guarded[:2], "calls", guarded[-1]], env={**os.environ, **home}, capture_output=True,
                                text=True, timeout=180)
    assert "with a certificate that this machine trusts" in untrusting.stderr
    subprocess.run([tool("cert-sync"), "--user", "--quiet", keys / "ca.pem"], env={**os.environ, **home}, check=True)
    assert printed(guarded, **home, **tokens)["heights"].size == 65 * 65


def test_a_tools_token_goes_only_to_its_own_server_and_never_in_clear(command):
    def sent(spell=str, named=True, **variables):
        with listener() as server:
            address = spell(server.http_address)
            variables |= {"TERRANE_TOKEN": ADMIN, "TERRANE_HTTP_SERVER": address if named else ""}
            said = output(*command("tool", server)[:-1], address, env={"PATH": os.environ["PATH"], **variables})
            return set(server.authorizations), said.count("could be read on its way")

    assert sent(named=False) == ({None}, 0)
    assert sent(as_if_remote) == (set(), 2)
    assert sent(as_if_remote, TERRANE_TLS_ENDS_ELSEWHERE="true") == ({f"Bearer {ADMIN}"}, 0)
    with listener() as proxy:
        assert sent(http_proxy=f"http://{proxy.http_address}") == ({f"Bearer {ADMIN}"}, 0)
        assert proxy.authorizations == []


def test_it_reads_its_own_edits_from_replicas_that_lag_or_die(command, start_cluster):
    cluster = start_cluster(HILLS)
    cluster.lose_notifications()
    with subprocess.Popen(command("replicas", cluster.front), stdout=subprocess.PIPE, text=True) as client:
        assert client.stdout.readline() == "halfway\n"
        for replica in cluster.replicas[1:]:
            replica.kill()
    assert client.returncode == 0


def test_the_client_uses_no_engine_native_code_or_reflection():
    for path in CLIENT:
        assert not re.search(r"using Unity|Reflection|DllImport|GetType\(|Activator|dynamic |unsafe ", path.read_text())


def test_the_generated_messages_are_those_of_the_proto_files():
    output(sys.executable, ROOT / "scripts/message_code", "--check")


def test_every_asset_has_a_meta_file_of_its_own():
    assets = {path for path in PACKAGE.rglob("*") if path.suffix != ".meta"}
    metas = {path.with_suffix(""): path.read_text() for path in PACKAGE.rglob("*.meta")}
    assert set(metas) == assets
    assert len({re.search(r"^guid: ([0-9a-f]{32})$", text, re.M)[1] for text in metas.values()}) == len(assets)
