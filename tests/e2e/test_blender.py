"""The add-on, installed from its zip file into the Blender of $BLENDER or on PATH."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import certificates
import numpy as np
import pytest
from callers import ADMIN, WITH_TOKENS
from harness import FLAT, HILLS, ROOT, skip_without
from listener import as_if_remote, listener
from programs import output
from tilted import serve_tilted
from villages import features_of, of_kind

ADD_ON = ROOT / "client/blender/terrane"


@pytest.fixture(scope="module")
def program():
    return os.environ.get("BLENDER") or shutil.which("blender") or skip_without("blender")


@pytest.fixture(scope="module")
def has_extensions(program):
    return output(program, "--version").split()[1].split(".") >= ["4", "2"]


@pytest.fixture
def archive(tmp_path):
    output(sys.executable, "-m", "zipfile", "-c", tmp_path / "terrane.zip", ADD_ON.name, cwd=ADD_ON.parent)
    return tmp_path / "terrane.zip"


@pytest.fixture
def fetch(program, has_extensions, archive, tmp_path):
    """Each call is another run of headless Blender on the same file. Returns its output and the scene."""
    blend, report = tmp_path / "scene.blend", tmp_path / "report.json"

    def run(server, /, env=None, online=True, **settings):
        report.unlink(missing_ok=True)
        # Debian's Blender takes its Python from the first on PATH.
        done = subprocess.run(
            [program, "--background", "--factory-startup", *(["--online-mode"] if online and has_extensions else []),
             *([blend] if blend.exists() else []), "--python",
             ROOT / "tests/engines/in_blender.py", "--", archive, blend, report,
             json.dumps({"server": server.http_address, **settings})],
            capture_output=True, text=True, timeout=180,
            env={**os.environ, "PATH": os.defpath, "HOME": str(tmp_path), **(env or {})})
        print(done.stdout, done.stderr)
        return done.stdout + done.stderr, json.loads(report.read_text()) if report.exists() else None

    return run


def edit(server, toml):
    from terrane.v1.edit_service_pb2 import ApplyEditsRequest
    server.edits.ApplyEdits(ApplyEditsRequest(operations=[{"add": {"toml": toml}}]))


def test_it_is_an_extension_that_heeds_online_access(program, has_extensions, archive, fetch, hills, tmp_path):
    manifest = tomllib.loads((ADD_ON / "blender_manifest.toml").read_text())
    assert f"VERSION {manifest['version']} " in (ROOT / "CMakeLists.txt").read_text()
    assert f"({manifest['version'].replace('.', ', ')})" in (ADD_ON / "__init__.py").read_text()
    assert "1 of 1 tiles changed" in fetch(hills, online=False, first=[0, 0], last=[0, 0])[0]
    if has_extensions:
        home = {"PATH": os.defpath, "HOME": str(tmp_path)}
        assert "Success" in output(program, "--command", "extension", "validate", archive, env=home)
        assert "Allow Online Access" in fetch(hills, online=False, server=as_if_remote(hills.http_address))[0]


def test_a_tilted_plane_lands_the_right_way_round(fetch, serve, tmp_path):
    server = serve_tilted(serve, tmp_path)
    edit(server, "[[place]]\nspecies = 'marked'\nat = [10, 50]\nyaw = 90\nscale = 2")
    _, scene = fetch(server, first=[0, 0], last=[0, 0], max_error=0)
    (tile,) = scene["tiles"].values()
    east, north, up = np.array(tile["points"]).T
    assert np.allclose(up, east + 2 * -north) and (east.max(), north.min()) == (64, -64)
    assert tile["faces_up"] and tile["valid"] and tile["faces"] == 2 * (64 * 64 - 16)
    painted = (abs(east - 50) <= 6) & (abs(north + 10) <= 4)
    assert np.array_equal(tile["surfaces"]["surface.paint"], painted)
    assert np.allclose(tile["colors"], np.where(painted[:, None], [1, 0, 0], [0, 1, 0]))
    # A quarter turn clockwise takes east to south.
    assert np.allclose(scene["instances"], [[[0, 2, 0, 10], [-2, 0, 0, -50], [0, 0, 2, 110], [0, 0, 0, 1]]], atol=1e-3)


def test_a_refresh_takes_only_what_changed_and_keeps_the_artists_work(fetch, serve):
    server = serve(recipes=[HILLS.replace("sea_level = 0", "sea_level = -99")])  # Water would carry the edit further.
    far = 10**7
    region = {"first": [far, -1], "last": [far + 3, -1]}

    def trees():
        return sum(len(server.get("vegetation", far + x, -1)[0].part.instances) for x in range(4))

    printed, before = fetch(server, **region)
    assert "4 of 4 tiles changed" in printed and len(before["instances"]) == trees() > 20
    assert min(point[0] for tile in before["tiles"].values() for point in tile["points"]) == 0
    assert "0 of 4 tiles changed" in fetch(server, **region)[0]

    circle = f"where = {{ circle = {{ center = [{64 * far + 32}, -32], radius = 12 }} }}"
    edit(server, f"[[height]]\ntype = 'constant'\nheight = 100\n{circle}\n[[clear]]\n{circle}")
    printed, after = fetch(server, **region)
    assert "1 of 4 tiles changed" in printed and len(after["instances"]) == trees()
    changed = after["tiles"].pop(f"Tile {far},-1 LOD 0")
    assert max(point[2] for point in changed["points"]) > 70 and changed["valid"]
    assert sum(name.startswith("Well") for name in changed["children"]) == 1
    assert all(tile["points"] == before["tiles"][name]["points"] for name, tile in after["tiles"].items())


def test_a_tunnel_is_part_of_the_ground_and_has_a_material_of_its_own(fetch, serve):
    server = serve(recipes=[FLAT + "carve = [{ points = [[8, 0, 9], [24, -9, 9]], radius = 3 }]"])
    (tile,) = fetch(server, first=[0, 0], last=[0, 0])[1]["tiles"].values()
    rock = np.array(tile["rock"])
    assert tile["valid"] and not tile["faces_up"] and abs(rock[:, 1] + 9).max() < 6
    assert rock[:, 2].min() == pytest.approx(-12, abs=0.6)


def test_a_village_has_its_name_its_houses_and_its_bridge(fetch, vale):
    scene = fetch(vale, first=[0, 0], last=[0, 0])[1]
    (tile,) = scene["tiles"].values()
    assert tile["settlements"] == {"Weston": [90, -120, 20]}
    assert len(scene["instances"]) == len(vale.get("vegetation")[0].part.instances) > 14
    line = np.array(of_kind(features_of(vale), "bridge")[0]["at"]) * [1, -1, 1]
    tops = [face[:3] for face in tile["bridges"] if face[5] > 0.9]
    assert np.allclose(tops, (line[:-1] + line[1:]) / 2, atol=0.02)


def test_an_unknown_world_is_a_message(fetch, hills):
    printed, scene = fetch(hills, world="hils")
    assert scene is None and "Refused" in printed and '"hils"' in printed and "Traceback" not in printed


def test_a_token_goes_over_tls_and_is_not_saved(fetch, serve, tmp_path):
    keys = certificates.make_all(tmp_path)
    server = serve(*certificates.serving(keys), "--tls-client-ca", keys / "ca.pem", recipes=[HILLS], env=WITH_TOKENS)
    region = {"server": f"https://{server.http_address}", "first": [0, 0], "last": [0, 0]}
    trust = {"TERRANE_TLS_CA": keys / "ca.pem", "TERRANE_TLS_CLIENT_CERT": keys / "player.pem",
             "TERRANE_TLS_CLIENT_KEY": keys / "player.key"}
    own = {"TERRANE_TOKEN": ADMIN, "TERRANE_HTTP_SERVER": region["server"]}
    assert "certificate verify failed" in fetch(server, **region)[0]
    assert "1 of 1 tiles changed" in fetch(server, trust, token=ADMIN, **region)[0]
    assert ADMIN.encode() not in (tmp_path / "scene.blend").read_bytes()
    assert "needs a token" in fetch(server, trust, **region)[0]
    assert "0 of 1 tiles changed" in fetch(server, {**trust, **own}, **region)[0]


def test_a_token_goes_only_to_the_server_that_it_was_given_for(fetch, hills):
    with listener() as other:
        for env in [{}, {"TERRANE_HTTP_SERVER": hills.http_address}]:
            assert "paste one" in fetch(other, {"TERRANE_TOKEN": ADMIN, **env})[0]
        fetch(hills, token=ADMIN, then_server=other.http_address)
        assert other.authorizations == [None] * 3
        fetch(other, {"TERRANE_TOKEN": ADMIN, "TERRANE_HTTP_SERVER": f"http://{other.http_address}/"})
        assert other.authorizations[3:] == [f"Bearer {ADMIN}"]


def test_a_token_is_not_sent_in_clear_beyond_loopback_or_to_a_proxy(fetch):
    with listener() as server, listener() as proxy:
        far = {"server": as_if_remote(server.http_address), "token": ADMIN}
        assert "could be read on its way" in fetch(server, **far)[0] and server.authorizations == []
        fetch(server, {"TERRANE_TLS_ENDS_ELSEWHERE": "true", "no_proxy": "*"}, **far)
        fetch(server, {"http_proxy": f"http://{proxy.http_address}", "no_proxy": ""}, token=ADMIN)
        assert (server.authorizations, proxy.authorizations) == ([f"Bearer {ADMIN}"] * 2, [])
