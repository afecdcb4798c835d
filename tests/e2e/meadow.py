"""The small world that the viewer's tests edit, and ways to ask what players see of it."""

import json
import subprocess

import numpy as np
from harness import cli, heights_of
from programs import bundle_for_node

NAME = '<img src=x onerror="document.title=1">'

# Green, and red wherever something raises it.
MEADOW = f"""# A comment at the top.
name = "meadow"
grid = {{ cells = 32, cell_size = 4 }}
profile = [{{ name = "pc", view_distance = 700 }}]
mask = [{{ name = '{NAME}', circle = {{ radius = 90 }} }}]
biome = [{{ name = "heath", color = "#0000ff", atmosphere = {{ fog = 0, cloud = 0, rain = 0 }} }}]

[[height]]
type = "constant"
name = '{NAME}'
height = 10   # Metres.

[[surface]]
name = "grass"
color = "#208020"

[[surface]]
name = "raised"
color = "#c02020"
where = {{ height = [15, inf] }}
"""
LINK = "#world=meadow&at=0,260,300&look=0,-39.8&time=100.5&detail=low"


def published_height(server, x=0, z=0, world="meadow"):
    return cli(server, "probe", f"--at={x},{z}", "--world", world)["height"]


def published_ground(server, world="meadow"):
    """The 256 m around the origin, with sample [32, 32] on it."""
    tiles = [[server.get("height", x, z, world=world) for x in (-1, 0)] for z in (-1, 0)]
    return np.block([[heights_of(replies)[:-1, :-1] for replies in row] for row in tiles])


def published_recipe(server, world="meadow"):
    return server.cli("world", "recipe", "--world", world).stdout


def published_edits(server):
    return cli(server, "edit", "list", "--world", "meadow")


def revision(server):
    return int(json.loads(server.http("/v1/worlds/meadow")[1])["world"]["revision"]["number"])


def put(server, folder, recipe, *options):
    (folder / "put.toml").write_text(recipe)
    cli(server, "world", "put", folder / "put.toml", *options)


def run_in_node(name, *arguments):
    subprocess.run(["node", "--input-type=module", "-", *arguments], input=bundle_for_node(name), check=True,
                   timeout=120)
