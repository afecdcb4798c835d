"""A small world with two villages, and a river between them."""

import json

# Weston lies in tile 0,0 of LOD 0, and so does the bridge.
VILLAGES = """
name = "vale"
height = [{ type = "constant", height = 20 }, { type = "river", points = [[200, -3000], [200, 3000]], width = 16 }]
surface = [{ name = "grass", color = "#208020" }]
settlement = [{ name = "west", at = [90, 120], called = "Weston", size = 14 },
              { name = "east", at = [900, 120], called = "=Easton", size = 14 }]
[roads]
"""


def features_of(server, x=0, z=0, lod=0):
    """Each as its GeoJSON properties, with its coordinates as `at`."""
    printed = server.cli("get", "features", f"--tile={x},{z}", "--lod", lod, "--format", "geojson", "-o", "-")
    return [{**one["properties"], "at": one["geometry"]["coordinates"]}
            for one in json.loads(printed.stdout)["features"]]


def of_kind(features, kind):
    return [one for one in features if one["kind"] == kind]
