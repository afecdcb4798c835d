"""Turns the server's files into arrays in Blender's axes: x east, y north and z up."""

import csv
import io
import json
import struct
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

GLB_JSON_AT = 20
COMPONENT_TYPES = {5123: "<u2", 5125: "<u4", 5126: "<f4"}


def to_blender_axes(points: Array) -> Array:
    return np.stack([points[..., 0], -points[..., 2], points[..., 1]], -1)


def read_mesh(glb: bytes) -> tuple[Array, Array, Array, Array]:
    """Positions from the tile's north-west corner, their normals, their linear colours, and triangles."""
    (json_size,) = struct.unpack_from("<I", glb, GLB_JSON_AT - 8)
    model = json.loads(glb[GLB_JSON_AT:GLB_JSON_AT + json_size])
    if "meshes" not in model:
        return np.zeros((0, 3)), np.zeros((0, 3)), np.zeros((0, 4)), np.zeros((0, 3), int)

    def rows(index: int, width: int = 3) -> Array:
        accessor = model["accessors"][index]
        view = model["bufferViews"][accessor["bufferView"]]
        start = GLB_JSON_AT + json_size + 8 + view.get("byteOffset", 0)
        values = glb[start:start + view["byteLength"]]
        return np.frombuffer(values, COMPONENT_TYPES[accessor["componentType"]]).reshape(-1, width)

    primitive = model["meshes"][0]["primitives"][0]
    positions, normals = (rows(primitive["attributes"][name]) for name in ("POSITION", "NORMAL"))
    colors = rows(primitive["attributes"]["COLOR_0"], 4) / 65535
    return to_blender_axes(positions), to_blender_axes(normals), colors, rows(primitive["indices"])


def read_instances(text: bytes, corner: tuple[float, float]) -> dict[str, Array]:
    """For each species, the four corners of a square for each instance.

    Blender stands a copy on each face: at its middle, along its normal, turned with its first edge and as large
    as its side.
    """
    columns = ("x", "y", "z", "yaw", "scale", "tilt_x", "tilt_z")
    rows: dict[str, list[list[float]]] = {}
    for row in csv.DictReader(io.StringIO(text.decode(), newline="")):
        rows.setdefault(row["species"], []).append([float(row[name]) for name in columns])
    return {species: _squares(np.array(values), corner) for species, values in rows.items()}


def read_features(geojson: bytes, corner: tuple[float, float], size: float) -> tuple[Array, dict[str, Array]]:
    """The quads of a tile's bridges, and the centres of its settlements by name."""
    quads, settlements = [np.zeros((0, 4, 3))], {}
    for feature in json.loads(geojson)["features"]:
        about = feature["properties"]
        if about["kind"] not in ("bridge", "settlement"):
            continue
        points = (np.array(feature["geometry"]["coordinates"]) - (*corner, 0)) * (1, -1, 1)
        if about["kind"] == "settlement":
            settlements[about["name"]] = points
        else:
            quads.append(_deck(points, about["width"], about["thickness"], size))
    return np.concatenate(quads), settlements


def _deck(line: Array, width: float, thickness: float, size: float) -> Array:
    """A bridge comes whole in every tile that it touches, so each keeps the lengths whose middles it holds."""
    ahead = np.gradient(line[:, :2], axis=0)
    right = np.stack([ahead[:, 1], -ahead[:, 0], np.zeros(len(line))], -1) / np.linalg.norm(ahead, axis=1)[:, None]
    rails = [line + side * width / 2 * right - (0, 0, drop)
             for side, drop in ((-1, 0), (1, 0), (1, thickness), (-1, thickness))]
    middles = (line[:-1, :2] + line[1:, :2]) / (2, -2)
    is_own = ((middles >= 0) & (middles < size)).all(1)
    return np.concatenate([np.stack([one[:-1], other[:-1], other[1:], one[1:]], 1)[is_own]
                           for one, other in zip(rails, rails[1:] + rails[:1])])


def _squares(rows: Array, corner: tuple[float, float]) -> Array:
    middle = to_blender_axes(rows[:, :3] - (corner[0], 0, corner[1]))
    yaw, scale, east, south = np.radians(rows[:, 3]), rows[:, 4:5], rows[:, 5], rows[:, 6]
    up = np.stack([east, -south, np.sqrt(np.maximum(1 - east**2 - south**2, 0))], -1)
    level = np.stack([np.cos(yaw), -np.sin(yaw), np.zeros_like(yaw)], -1)
    along = level - (up + (0, 0, 1)) * ((level * up).sum(-1) / (1 + up[:, 2]))[:, None]
    across = np.cross(up, along)
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return np.stack([middle + scale / 2 * (u * along + v * across) for u, v in corners], 1)
