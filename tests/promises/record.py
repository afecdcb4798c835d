#!/usr/bin/python3
"""Records what this version promises, from the programs in $TERRANE_BIN or build/bin. README.md explains."""

import contextlib
import csv
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from old_client import Client
from terrain import digests

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BIN = Path(os.environ.get("TERRANE_BIN", ROOT / "build/bin")).resolve()


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


@contextlib.contextmanager
def server(data: str, *recipes: Path, store: str = "") -> Iterator[str]:
    """Gives its gRPC address."""
    command = [str(BIN / "terrane-server"), *(f"--world={recipe}" for recipe in recipes), "--data", data,
               "--disk-cache", "0", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    command += ["--store", store] if store else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield process.stdout.readline().split()[3]
        finally:
            process.terminate()


def make_history(address: str, archive: Path) -> None:
    def terrane(command: str) -> str:
        return output(BIN / "terrane", *command.split(), "--server", address, "--world", "promised")

    Path("ramp.r32").write_bytes(struct.pack("<16f", *range(16)))
    recipe = (HERE / "world.toml").read_text()
    Path("world.toml").write_text(recipe.replace("density = 120", "density = 60"))
    shutil.copy(HERE / "edits.toml", ".")
    terrane("world put world.toml --author designer")
    terrane("edit add edits.toml --author mason --tag works --request-id first")
    Path("world.toml").write_text(recipe)
    terrane("world put world.toml --author designer")
    tree = next(csv.DictReader(terrane("get vegetation --tile -1,0 --format csv -o -").splitlines()))
    Path("fell.toml").write_text(f'[[remove]]\nid = "{tree["id"]}"\nat = [{tree["x"]}, {tree["z"]}]')
    terrane("edit add fell.toml --author forester")
    for command in ["disable 5", "move 1 --before 4", "remove 2", "undo", "undo", "redo"]:
        terrane(f"edit {command} --author mason")
    terrane("world save -o world.terrane")
    shutil.move("world.terrane", archive)


def record_history(folder: Path) -> None:
    (folder / "data").mkdir()
    buf = shutil.which("buf") or ROOT / ".tools/bin/buf"
    output(buf, "build", ROOT / "proto", "--exclude-source-info", "-o", folder / "api.binpb")
    shutil.copy(ROOT / "client/c/terrane.h", folder)
    other = Path("other.toml")  # So that the promised world is known from the store alone.
    other.write_text('name = "other"')
    with server("data", other) as address:
        make_history(address, folder / "world.terrane")
    shutil.copy("data/worlds.db", folder / "data")
    with server("data", other) as address:
        answers = output(sys.executable, HERE / "old_client.py", folder / "api.binpb", address)
    (folder / "answers.json").write_text(answers)


def make_edits(address: str, world: str, edits: str, image: Path) -> None:
    """Adds the edits, and then fells the first tree of a tile."""
    def terrane(*command: str) -> str:
        return output(BIN / "terrane", *command, "--server", address, "--world", world)

    shutil.copy(image, ".")
    Path("edits.toml").write_text(edits)
    terrane("edit", "add", "edits.toml")
    tree = next(csv.DictReader(terrane(*"get vegetation --tile 0,0 --format csv -o -".split()).splitlines()))
    Path("fell.toml").write_text(f'[[remove]]\nid = "{tree["id"]}"\nat = [{tree["x"]}, {tree["z"]}]')
    terrane("edit", "add", "fell.toml")


def record_terrain(folder: Path) -> None:
    api = (folder / "api.binpb").read_bytes()
    recipes = sorted((folder / "recipes").glob("*.toml"))
    edits, image = (folder / "edits.toml").read_text(), folder / "recipes/relief.r32"
    recorded = {}
    with server("recipes", *recipes) as address:
        for recipe in recipes:
            recorded[recipe.stem] = digests(Client(api, address), recipe.stem)
        make_edits(address, "edited", edits, image)
        recorded["stored edited"] = digests(Client(api, address), "edited")
        output(BIN / "terrane", *f"world save -o edited.terrane --server {address} --world edited".split())
    shutil.copy("edited.terrane", folder)
    with server("bundled") as address:
        make_edits(address, "continent", edits.replace('"pine"', '"birch"'), image)
        recorded["stored continent"] = digests(Client(api, address), "continent")
    (folder / "bundled").mkdir()
    shutil.copy("bundled/worlds.db", folder / "bundled")
    (folder / "terrain.json").write_text(json.dumps(recorded, indent=1) + "\n")


def record_postgresql(folder: Path) -> None:
    """The two archives, in a PostgreSQL store."""
    other = Path("other.toml")
    other.write_text('name = "other"')
    with subprocess.Popen([ROOT / "scripts/cluster", "--store-only"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as database:
        assert database.stdout
        url = database.stdout.readline().strip()
        with server("data", other, store=url) as address:
            for archive in ["world.terrane", "edited.terrane"]:
                output(BIN / "terrane", "world", "restore", folder / archive, "--server", address)
        output("pg_dump", "--schema=terrane", "--no-owner", "--format=custom", "-f", folder / "postgresql.dump", url)


def record_compacted(folder: Path) -> None:
    """A store and an archive that hold the edited world's state, without its history."""
    other = Path("other.toml")
    other.write_text('name = "other"')
    with server("data", other) as address:
        for command in [f"restore {folder / 'edited.terrane'}", "compact --world edited",
                        "save --world edited -o compacted.terrane"]:
            output(BIN / "terrane", "world", *command.split(), "--server", address)
    (folder / "compacted").mkdir()
    shutil.copy("data/worlds.db", folder / "compacted")
    shutil.copy("compacted.terrane", folder)


def main() -> None:
    folder = HERE / re.findall(r"\d+\.\d+", output(BIN / "terrane", "--version"))[0]
    recorders = {"answers.json": record_history, "terrain.json": record_terrain, "postgresql.dump": record_postgresql,
                 "compacted.terrane": record_compacted}
    for result, record in recorders.items():
        if (folder / result).exists():
            print(f"{folder / result} is recorded already, and stays as it is.")
            continue
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            record(folder)
        print(f"Recorded {folder / result}")


if __name__ == "__main__":
    main()
