"""Digests of the terrain that a server gives, taken through the API of one release."""

import hashlib
from typing import Any

import numpy as np
from old_client import Client, Json, digest

# Both signs, two coarser LODs, and far out.
TILES = [(0, 0, 0), (-1, -1, 0), (0, 0, 2), (0, -1, 6), (3906250, -3906250, 0)]
FINEST_ONLY = {"nav", "collision", "nav_geometry"}
PLAIN_KINDS = ["height", "water", "splat", "control", "vegetation", "features", "volume"]


def queries(client: Client, world: Json) -> dict[str, Json]:
    """Every kind of tile that the world has and the client knows, by the name of its line."""
    known = client.pool.FindEnumTypeByName("terrane.v1.TileKind").values_by_name
    found: dict[str, Json] = {kind: {"kind": kind} for kind in PLAIN_KINDS if f"TILE_KIND_{kind.upper()}" in known}
    found["color"] = {"kind": "color", "season": "SEASON_AUTUMN"}
    found["mesh"] = {"kind": "mesh", "mesh": {"max_error": 0.3, "coarser": {"north": 1}, "skirt_depth": 2}}
    found["collision"] = {"kind": "collision", "max_error": 0.2}
    found["nav_geometry"] = {"kind": "nav_geometry"}
    found |= {f"nav/{agent['name']}": {"kind": "nav", "agent": agent["name"]} for agent in world["agents"]}
    found |= {f"cover/{cover['name']}": {"kind": "cover", "cover": cover["name"]} for cover in world.get("covers", [])}
    found |= {f"mask/{mask}": {"kind": "mask", "mask": mask} for mask in world.get("masks", [])}
    return found


def mesh_bytes(parts: list[Any]) -> bytes:
    """The same for any order of the triangles and vertices, which is meshoptimizer's choice."""
    def joined(field: str, columns: int) -> Any:
        return np.array([value for part in parts for value in getattr(part, field)], "<f4").reshape(-1, columns)

    vertices, rank = np.unique(np.hstack([joined("positions", 3), joined("normals", 3), joined("uvs", 2)]),
                               axis=0, return_inverse=True)
    triangles = rank.ravel()[joined("indices", 3).astype(int)].astype("<i8")
    from_least = (triangles.argmin(axis=1)[:, None] + np.arange(3)) % 3
    return bytes(vertices.tobytes() + np.unique(np.take_along_axis(triangles, from_least, axis=1), axis=0).tobytes())


def tile_digest(client: Client, world: Json, query: Json, tile: tuple[int, int, int]) -> str:
    kind = query["kind"]
    x, z, lod = tile
    if lod > (0 if kind in FINEST_ONLY else world["maxVegetationLod"] if kind == "vegetation" else lod):
        return "-"
    asked = query | {"kind": f"TILE_KIND_{kind.upper()}", "address": {"x": x, "z": z, "lod": lod}}
    if kind == "nav":
        asked["origin"] = {"x": x, "z": z}
    replies = client.messages("TileService/GetTiles", world=world["name"], tiles=[asked])
    assert all(reply.WhichOneof("result") == kind for reply in replies), (asked, replies[0])
    parts = [getattr(reply, kind) for reply in replies]
    whole = mesh_bytes(parts) if kind == "mesh" else b"".join(part.SerializeToString() for part in parts)
    return hashlib.sha256(whole).hexdigest()[:10]


def digests(client: Client, name: str) -> dict[str, str]:
    """A line for each thing that the world serves, with a digest for each of TILES."""
    world = client.call("WorldService/GetWorld", world=name)[0]["world"]
    del world["revision"]
    lines = {"world": digest(world)}
    for line, query in queries(client, world).items():
        lines[line] = " ".join(tile_digest(client, world, query, tile) for tile in TILES)
    points = [{"x": 10.3, "z": 20.7}, {"x": -90, "z": -50}]
    lines["probe"] = digest(client.call("PlaceService/Probe", world=name, points=points)[0]["probes"])
    air = client.call("PlaceService/GetEnvironment", world=name, point=points[0], time=100.3)[0]
    del air["revision"]
    lines["environment"] = digest(air)
    return lines
