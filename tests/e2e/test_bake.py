"""`terrane bake -o`, and streaming what it wrote from C, C# and Godot. A live server's stream is the oracle."""

import gzip
import json
import random
import resource
import shutil

import certificates
import pytest
from baked import FEEDS, ISLE, REGION, STOPS, VIEW_DISTANCE, Files, Walker, assert_sound, hosting, lod_under
from callers import ADMIN, WITH_TOKENS, Caller
from exported import failure, no_server
from harness import CRATER, add, cli, eventually, run
from mono import build_with_client
from programs import output

SMALL = ["--tiles", "0,0:1,1", "--backdrop", 0]
ORE = ISLE.replace("species = [", 'species = [{ name = "gold", kind = "resource", density = 90, server_only = true }, ')


@pytest.fixture(scope="module")
def isle(serve_for_session):
    return serve_for_session(recipes=[ISLE])


@pytest.fixture(scope="module")
def folder(isle, tmp_path_factory):
    path = tmp_path_factory.mktemp("baked") / "isle"
    cli(isle, "bake", *REGION, "-o", path)
    return path


@pytest.fixture(scope="module")
def settled(folder, library):
    """What the C library shows at each stop."""
    with Walker(library, baked=bytes(folder)) as walker:
        return [walker.settle(*stop) for stop in STOPS]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_with_client(tmp_path_factory.mktemp("mono"), "BakeWalk.cs")


@pytest.fixture
def walk_in_csharp(program):
    return lambda place, stops, budget=0: [
        json.loads(line) for line in output("mono", program, place, budget, *sum(stops, ())).splitlines()]


@pytest.fixture(params=["csharp", "godot"])
def walk(request):
    """walk(place, stops) reports each update and each stop of that client, or else its first error."""
    if request.param == "csharp":
        return request.getfixturevalue("walk_in_csharp")
    play = request.getfixturevalue("play")
    return lambda place, stops, budget=0: play(None, "baked.walk", str(place), budget, stops)


def views_in(reports, name):
    return [{tuple(tile[:4]): tile[4] for tile in report[name]} for report in reports if name in report]


def files_in(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*.tile")}


def spoiled(folder, copy, key, spoil):
    shutil.copytree(folder, copy)
    path = copy / f"tiles/{key[:2]}/{key}.tile"
    path.write_bytes(spoil(path.read_bytes()))
    return path


def test_a_bake_streams_the_tiles_that_the_server_does(isle, folder, library):
    with Walker(library, isle.address) as live, Walker(library, baked=bytes(folder)) as baked:
        for stop in STOPS[:2]:
            assert baked.settle(*stop) == live.settle(*stop)
            assert all(baked.heights[slot] == live.heights[slot] for slot in baked.shown if slot[0] == "height")
        assert len(baked.shown) > 50 and lod_under(baked.views[0], *STOPS[0]) == 3
        worlds = [library.terrane_world_json(walker.streamer) for walker in (baked, live)]
        assert worlds[0] == worlds[1] and baked.poll().revision == 1


def test_every_update_of_a_random_walk_is_a_balanced_cover(folder, library):
    dice = random.Random(3)
    with Walker(library, baked=bytes(folder)) as walker:
        for _ in range(12):
            x, z = dice.uniform(-250, 250), dice.uniform(-250, 250)
            view = walker.settle(x, z)
            assert (lod_under(view, x, z) == 0) == (max(abs(x), abs(z)) < 128)
            assert None not in [lod_under(view, x + east, z + south) for east in (-140, 140) for south in (-140, 140)]
        for view in walker.views:
            assert_sound(view)
            assert lod_under(view, 0, 0) is not None
        assert walker.settle(1e6, 0) == {} and not walker.poll().covered


@pytest.mark.parametrize("budget", [60_000, 400_000])
def test_a_bake_keeps_within_the_budget(folder, library, budget):
    with Walker(library, baked=bytes(folder), budget=budget, feeds={"height": 0, "water": 0}) as walker:
        for stop in STOPS:
            assert lod_under(walker.settle(*stop), *stop) is not None
        assert walker.poll().scale < 1 and walker.most_bytes <= budget and not walker.poll().error


def test_a_url_is_streamed_with_tls_and_a_cache_and_gets_no_token(folder, settled, library, tmp_path):
    certificates.make_all(tmp_path)
    with hosting(folder, certificates=tmp_path) as host:
        host.handle_error = lambda *_: None
        with Walker(library, baked=host.url.encode(), ca_pem=(tmp_path / "rogue-ca.pem").read_bytes()) as walker:
            assert "certificate" in walker.failure()
        for _ in range(2):
            host.asked.clear()
            with Walker(library, baked=f"{host.url}/".encode(), token="secret", cache_directory=bytes(tmp_path / "c"),
                        ca_pem=(tmp_path / "ca.pem").read_bytes()) as walker:
                assert walker.settle(*STOPS[0]) == settled[0]
            assert {token for _, token in host.asked} == {None}
        assert [path.split("/")[2] for path, _ in host.asked] == ["manifest.json", "indexes"]


def test_the_other_clients_show_the_same_tiles(walk, folder, settled):
    reports = walk(folder, STOPS)
    assert views_in(reports, "stop") == settled
    for view in views_in(reports, "update"):
        assert_sound(view)


def test_the_other_clients_stream_a_url_within_a_budget(walk, folder, settled, library):
    with hosting(folder, Files) as host:
        assert views_in(walk(host.url, STOPS[:1]), "stop") == settled[:1]
    with hosting(folder) as host, Walker(library, baked=bytes(folder), budget=300_000) as walker:
        assert views_in(walk(host.url, STOPS, 300_000), "stop") == [walker.settle(*stop) for stop in STOPS] != settled


def test_the_other_clients_name_what_they_cannot_read(walk, folder, settled, tmp_path):
    path = spoiled(folder, tmp_path / "copy", settled[0]["height", 0, 0, 0], lambda _: b"<html>Not here</html>")
    assert walk(tmp_path / "copy", STOPS[:1])[-1] == {"error": f"cannot read {path}: it is damaged"}
    with hosting(tmp_path / "nothing") as host:
        assert walk(host.url, STOPS[:1]) == [{"error": f"cannot read {host.url}/manifest.json: HTTP status 404"}]


@pytest.mark.parametrize("width", [b"\x00", b"\xff\xff\xff\xff\x07"], ids=["none", "endless"])
def test_the_other_clients_refuse_an_index_whose_last_level_is_endless(walk, folder, tmp_path, width):
    [path] = shutil.copytree(folder, tmp_path / "copy").glob("indexes/*.index")
    # In Protobuf's wire format, one more level of this width, and 2^31 - 1 tiles high.
    level = b"\x18" + width + b"\x20\xff\xff\xff\xff\x07"
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()) + b"\x1a" + bytes([len(level)]) + level))
    assert walk(tmp_path / "copy", STOPS[:1]) == [{"error": f"cannot read {path}: it is damaged"}]


@pytest.mark.parametrize("spoil", [lambda file: file[:-9], lambda file: file[:-6] + bytes(2) + file[-4:],
                                   lambda file: gzip.compress(b"")], ids=["cut", "checksum", "empty"])
def test_a_damaged_tile_is_named_and_the_next_bake_mends_it(isle, folder, settled, library, tmp_path, spoil):
    path = spoiled(folder, tmp_path / "copy", settled[0]["height", 0, 0, 0], spoil)
    with Walker(library, baked=bytes(tmp_path / "copy")) as walker:
        assert walker.failure() == f"cannot read {path}: it is damaged"
        eventually(lambda: walker.poll() and lod_under(walker.shown, 0, 0) == 1)
        assert cli(isle, "bake", *REGION, "-o", tmp_path / "copy")["added_tiles"] == 1
        assert walker.settle(*STOPS[0]).items() >= settled[0].items()


def test_what_was_not_baked_is_an_error_of_that_feed_alone(folder, library, tmp_path):
    with Walker(library, baked=bytes(folder), feeds={"height": 0, "mesh": 0}) as walker:
        assert lod_under(walker.settle(5, 5), 5, 5) == 0
        assert [error[:39] for error in walker.errors] == ["the bake has no tiles for the feed mesh"]
    (tmp_path / "manifest.json").write_text('{"terrane_bake": 2}')
    for place, words in [(tmp_path, "later version"), (tmp_path / "none", "none/manifest.json: No such file")]:
        with Walker(library, baked=bytes(place)) as walker:
            assert words in walker.failure()


def test_a_later_bake_adds_only_what_changed(serve, library, tmp_path):
    server, path = serve(recipes=[ISLE]), tmp_path / "out"
    options = ["bake", *REGION, "--kinds", "height,water", "-o", path]
    first, before = cli(server, *options), files_in(path)
    assert first["tiles"] == first["added_tiles"] == len(before)
    (path / "tiles/notes.tile").write_text("mine")
    manifest = (path / "manifest.json").read_bytes()
    assert cli(server, *options)["added_tiles"] == 0 and (path / "manifest.json").read_bytes() == manifest
    add(server, CRATER)
    second = cli(server, *options)
    assert 0 < second["added_tiles"] < first["tiles"] * 0.8 and second["unused_files"] == second["added_tiles"] + 1
    assert files_in(path).items() > before.items()
    assert cli(server, *options, "--prune")["pruned_files"] == second["unused_files"]
    assert len(files_in(path)) == first["tiles"] + 1 and (path / "tiles/notes.tile").read_text() == "mine"
    feeds = {"height": 0, "water": 0}
    with Walker(library, server.address, feeds) as live, Walker(library, "", feeds, baked=bytes(path)) as baked:
        assert baked.settle(40, 20) == live.settle(40, 20)


def test_every_kind_can_be_baked_and_flown_over(isle, library, tmp_path):
    kinds = failure(isle.cli("bake", "--kinds", "?")).split("any of ")[1].replace(" or ", ", ").split(", ")
    report = cli(isle, "bake", *SMALL, "--kinds", ",".join(kinds), "-o", tmp_path)
    assert {layer["kind"] for layer in report["layers"]} == set(kinds) >= set(FEEDS)
    assert [layer["cover"] for layer in report["layers"] if "cover" in layer] == ["grass", "daisies"]
    # A file has one kind and address, so only the two covers, which grow alike, may share keys.
    assert len(files_in(tmp_path)) == report["tiles"] - 4
    flown = run("terrane", "fly", "--baked", tmp_path, "--kinds", ",".join(kinds), "--mask", "recipe/holes",
                "--route", "30,30", "--view-distance", VIEW_DISTANCE, "--json")
    assert flown.returncode == 0, flown.stderr
    assert json.loads(flown.stdout)["received_tiles"] == 4 * len(kinds)


def test_a_coarse_bake_far_away_is_streamed_as_it_is(isle, library, tmp_path):
    report = cli(isle, "bake", "--area", "1e6,0:1000100,100", "--lod", 2, "--backdrop", 256, "-o", tmp_path)
    assert [level["lod"] for level in report["levels"]] == [2, 3]
    assert "nav" not in [layer["kind"] for layer in report["layers"]]
    with Walker(library, baked=bytes(tmp_path)) as walker:
        assert lod_under(walker.settle(1e6, 50), 1e6, 50) == 2


def test_server_only_species_stay_out_of_the_files(serve, tmp_path):
    def species(path):
        return b"gold" in gzip.decompress(next(path.glob("indexes/*")).read_bytes()), {
            file.name for file in path.rglob("*.tile")}

    server = serve(recipes=[ORE], env=WITH_TOKENS)
    options = ["bake", *SMALL, "--kinds", "vegetation,color", "-o"]
    assert "server-only" in failure(server.cli(*options, tmp_path / "refused", "--token", ADMIN))
    cli(server, *options, tmp_path / "all", "--token", ADMIN, "--server-only")
    cli(server, *options, tmp_path / "read", "--token", Caller(server, ADMIN).mint(isle="read").token)
    (tmp_path / "ore.toml").write_text(ORE)
    with no_server(tmp_path / "tmp") as variables:
        own = run("terrane", *options, tmp_path / "own", "--world", tmp_path / "ore.toml", env=variables)
    assert own.returncode == 0, own.stderr
    public = species(tmp_path / "read")
    assert species(tmp_path / "own") == public and not public[0] and not (tmp_path / "refused").exists()
    assert species(tmp_path / "all")[0] and species(tmp_path / "all")[1] != public[1]


@pytest.mark.parametrize("options, message", [
    ("--tiles 0,0:999,999", "a bake may have 2000000 tiles"), ("--tiles 0,0 --lod 1 --kinds nav", "above LOD 0"),
    ("--tiles 0,0 --backdrop 0 --kinds cover --cover moss", "daisies"), ("", "no bounds")])
def test_a_refused_bake_names_its_cause_and_leaves_nothing(isle, tmp_path, options, message):
    assert message in failure(isle.cli("bake", *options.split(), "-o", tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_a_bake_that_fails_leaves_the_last_one(isle, tmp_path):
    (tmp_path / "manifest.json").write_text("mine")
    assert "not the manifest of a bake" in failure(isle.cli("bake", *SMALL, "-o", tmp_path))
    (tmp_path / "manifest.json").unlink()
    cli(isle, "bake", *SMALL, "--kinds", "water", "-o", tmp_path)
    before = (tmp_path / "manifest.json").read_bytes()
    full_disk = isle.cli("bake", *SMALL, "--kinds", "height", "-o", tmp_path,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    assert "File too large" in failure(full_disk) and (tmp_path / "manifest.json").read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["indexes", "manifest.json", "tiles"]


def test_a_godot_game_plays_from_its_own_folder_with_no_server(play, isle, folder):
    shutil.copytree(folder, play.project / "terrain")
    [(ball, failures, regions, season)] = play(None, "baked.play", "res://terrain", TERRANE_HTTP_SERVER="none given")
    assert ball[1] - 0.5 == pytest.approx(cli(isle, "probe", "--at", f"{ball[0]},{ball[2]}")["height"], abs=0.15)
    assert (failures, season) == ([], 2) and regions > 0


def test_unitys_terrains_come_from_a_bake(folder, program):
    terrains, trees, details, sun = output("mono", program, folder).split()
    assert int(terrains) > 30 and int(trees) > 50 and int(details) > 0 and sun == "True"
