"""Recipes and stored worlds give the terrain that they gave in each release."""

import json
import shutil
import sys

import pytest
from cluster import local_cluster
from harness import ROOT, cli
from programs import output
from test_promises import FAULTS, assert_answers_as_it_did

PROMISES = ROOT / "tests/promises"
sys.path.append(str(PROMISES))

from old_client import Client  # noqa: E402
from record import make_edits  # noqa: E402
from terrain import digests  # noqa: E402

RELEASES = sorted(PROMISES.glob("[0-9]*"))
RECIPES = [recipe for release in RELEASES for recipe in sorted(release.glob("recipes/*.toml"))]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def recorded(release):
    return json.loads((release / "terrain.json").read_text())


def assert_as_recorded(server, release, world, name, alias=None):
    """Corrections under `alias` hold for this test alone."""
    expected = recorded(release)[name]
    changelog = " ".join((ROOT / "CHANGELOG.md").read_text().split())
    for fault in FAULTS:
        assert fault["changelog"] in changelog
        for subject in [name, alias]:
            expected |= fault["digests"].get(release.name, {}).get(subject, {})
    assert digests(Client((release / "api.binpb").read_bytes(), server.address), world) == expected


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: f"{recipe.parents[1].name}-{recipe.stem}")
def test_a_recipe_gives_the_same_tiles(serve, recipe):
    assert_as_recorded(serve("--world", recipe), recipe.parents[1], recipe.stem, recipe.stem)


@each_release
def test_stored_edits_give_the_same_tiles(serve, release):
    server = serve(recipes=['name = "other"'])
    restored = server.cli("world", "restore", release / "edited.terrane")
    assert restored.returncode == 0, restored.stderr
    assert_as_recorded(server, release, "edited", "stored edited")


@each_release
def test_the_same_edits_made_today_give_the_same_tiles(serve, release, tmp_path, monkeypatch):
    server = serve("--world", release / "recipes/edited.toml")
    monkeypatch.chdir(tmp_path)
    make_edits(server.address, "edited", (release / "edits.toml").read_text(), release / "recipes/relief.r32")
    assert_as_recorded(server, release, "edited", "stored edited", alias="edited today")


@each_release
def test_an_edited_bundled_world_keeps_its_recipe_and_tiles(serve, release, tmp_path):
    server = serve("--data", shutil.copytree(release / "bundled", tmp_path / "data"))
    recipe = server.cli("world", "recipe", "--world", "continent", "-o", tmp_path / "kept.toml")
    assert recipe.returncode == 0, recipe.stderr
    assert (tmp_path / "kept.toml").read_text() == (release / "recipes/continent.toml").read_text()
    assert_as_recorded(server, release, "continent", "stored continent")


@each_release
def test_the_recording_tells_its_subjects_apart(release):
    """A layer, mask or edit that did nothing in the recorded tiles would promise nothing."""
    worlds = recorded(release)
    heights = [lines["height"] for name, lines in worlds.items() if name.startswith("layer-") or name == "edited"]
    masks = [line for name, line in worlds["masks"].items() if name.startswith("mask/by ")]
    assert len(set(heights)) == len(heights) and len(set(masks)) == len(masks)
    for name in ["edited", "continent"]:
        for kind in ["height", "water", "splat", "vegetation", "collision"]:
            assert worlds[name][kind] != worlds[f"stored {name}"][kind], (name, kind)


@each_release
def test_a_bundled_world_that_nobody_changed_follows_an_upgrade(serve, release, tmp_path):
    server = serve("--data", shutil.copytree(release / "bundled", tmp_path / "data"))
    recipe = server.cli("world", "recipe", "--world", "alpine", "-o", "-").stdout
    assert recipe == (ROOT / "worlds/alpine.toml").read_text()


@each_release
def test_a_postgresql_store_opens_whole(start_cluster, serve, release):
    cluster = start_cluster('name = "other"', replicas=1)
    cluster.replicas[0].stop()
    cluster.sql("DROP SCHEMA terrane CASCADE")
    output(local_cluster.find_program("pg_restore"), "--no-owner", "--dbname", cluster.store.url,
           release / "postgresql.dump")
    server = serve("--store", cluster.store.url, recipes=['name = "other"'])
    assert_as_recorded(server, release, "edited", "stored edited")
    assert_answers_as_it_did(server, release)
    assert cli(server, "world", "verify")["findings"] == []


@each_release
def test_a_stored_world_gives_the_same_tiles_once_compacted(serve, release, tmp_path):
    data = shutil.copytree(release / "bundled", tmp_path / "data")
    server = serve("--data", data)
    assert cli(server, "world", "compact")["discarded"] == 2
    server.stop()
    assert_as_recorded(serve("--data", data), release, "continent", "stored continent")


@pytest.mark.parametrize("archive", sorted(PROMISES.glob("*/compacted.terrane")), ids=lambda path: path.parent.name)
def test_what_a_release_compacted_gives_the_same_tiles(serve, archive, tmp_path):
    release = archive.parent
    stored = serve("--data", shutil.copytree(release / "compacted", tmp_path / "data"), recipes=['name = "other"'])
    assert_as_recorded(stored, release, "edited", "stored edited")
    assert cli(stored, "world", "verify")["findings"] == []
    server = serve(recipes=['name = "other"'])
    cli(server, "world", "restore", archive)
    assert_as_recorded(server, release, "edited", "stored edited")
