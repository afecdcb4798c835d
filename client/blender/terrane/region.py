"""A world's collection in a scene. What is ours is marked by properties, so anything may be renamed."""

import json
import math
from typing import Any

import bpy
import numpy as np

from . import arrays, building
from .server import Address, File, World

Files = dict[str, File]

BRIDGE_COLOR = {"red": 150, "green": 140, "blue": 125}


def download(world: World, at: Address, max_error: float, plants: bool, tags: dict[str, str]) -> Files:
    """Those files of a tile that are needed to bring it up to date. It may run on any thread."""
    endings = {"mesh": f"glb?max_error={max_error:g}", "splat": "u8", "color": "png", "features": "geojson"}
    if plants and at.lod <= world.info.get("maxVegetationLod", 0):
        endings["vegetation"] = "csv"
    files = {kind: world.tile(kind, at, ending, tags.get(kind, "")) for kind, ending in endings.items()}
    for kind, partner in (("mesh", "splat"), ("splat", "mesh")):
        if files[kind].content is None and files[partner].content is not None:
            files[kind] = world.tile(kind, at, endings[kind])
    if files["mesh"].content is not None:
        files["volume"] = world.tile("volume", at, "json")
    return files


class Region:
    def __init__(self, scene: Any, world: World, first: Address) -> None:
        """A new collection has the corner of `first` at the origin if that is far out, where floats are coarse."""
        self._world = world
        self._collection = _marked(scene.collection.children_recursive, "terrane_world", world.name)
        if self._collection is None:
            self._collection = bpy.data.collections.new(world.name)
            self._collection["terrane_world"] = world.name
            corner = self._corner(first)
            self._collection["terrane_origin"] = corner if math.hypot(*corner) > 10000 else (0.0, 0.0)
            scene.collection.children.link(self._collection)

    def tags(self, at: Address) -> dict[str, str]:
        ground = self._ground(at)
        return dict(ground["terrane_tags"]) if ground else {}

    def apply(self, at: Address, files: Files) -> bool:
        """Returns whether anything changed. Objects stay, with their materials, modifiers and children."""
        ground = self._ground(at) or self._new_ground(at)
        mesh, splat, color = (files[kind].content for kind in ("mesh", "splat", "color"))
        if mesh is not None and splat is not None:
            names = [surface["name"] for surface in self._world.info["surfaces"]]
            width = self._world.cells + 1
            grids = np.frombuffer(splat, "u1").reshape(width, width, -1).transpose(2, 0, 1)
            spacing = self._world.tile_size(at.lod) / self._world.cells
            shape = arrays.read_mesh(mesh)
            building.fill_ground(ground.data, shape, spacing, dict(zip(names, grids)))
            if rock_faces := json.loads(files["volume"].content or "{}")["triangles"]:
                building.paint_rock(ground.data, shape[2], rock_faces)
        if color is not None and ground.get("terrane_image"):
            building.fill_image(ground["terrane_image"], color)
        plants = files["vegetation"].content if "vegetation" in files else b""
        if plants is not None:
            self._plant(ground, arrays.read_instances(plants, self._corner(at)))
        if (features := files["features"].content) is not None:
            decks, settlements = arrays.read_features(features, self._corner(at), self._world.tile_size(at.lod))
            self._lay_bridges(ground, decks)
            self._name_settlements(ground, settlements)
        ground["terrane_tags"] = {kind: file.tag for kind, file in files.items()}
        return any(file.content is not None for file in files.values())

    def _corner(self, at: Address) -> tuple[float, float]:
        size = self._world.tile_size(at.lod)
        return at.x * size, at.z * size

    def _ground(self, at: Address) -> Any:
        return _marked(self._collection.all_objects, "terrane_tile", _name_of(at))

    def _new_object(self, name: str, data: Any, parent: Any = None) -> Any:
        made = bpy.data.objects.new(name, data)
        made.parent = parent
        self._collection.objects.link(made)
        return made

    def _new_ground(self, at: Address) -> Any:
        name = _name_of(at)
        ground = self._new_object(name, bpy.data.meshes.new(name))
        (x, z), (origin_x, origin_z) = self._corner(at), self._collection["terrane_origin"]
        ground.location = (x - origin_x, origin_z - z, 0)
        ground["terrane_tile"], ground["terrane_tags"] = name, {}
        ground["terrane_image"] = bpy.data.images.new(name, 1, 1)
        ground.data.materials.append(building.new_material(name, image=ground["terrane_image"]))
        return ground

    def _plant(self, ground: Any, squares: dict[str, arrays.Array]) -> None:
        for stand in ground.children:
            if "terrane_species" in stand:
                stand.data.clear_geometry()
        for species in self._world.info.get("species", []):
            name = species["name"]
            # The server puts an apostrophe before a name that a spreadsheet would run.
            corners = squares.get(name, squares.get(f"'{name}"))
            if corners is not None:
                stand = _marked(ground.children, "terrane_species", name) or self._new_stand(ground, species)
                faces = np.arange(4 * len(corners)).reshape(-1, 4)
                building.fill_mesh(stand.data, corners.reshape(-1, 3), faces)

    def _lay_bridges(self, ground: Any, quads: arrays.Array) -> None:
        bridges = _marked(ground.children, "terrane_part", "bridges")
        if bridges is None and len(quads) > 0:
            bridges = self._new_object(f"Bridges, {ground.name}", bpy.data.meshes.new("Bridges"), ground)
            bridges["terrane_part"] = "bridges"
            bridges.data.materials.append(building.shared_material("Bridge", BRIDGE_COLOR))
        if bridges is not None:
            building.fill_mesh(bridges.data, quads.reshape(-1, 3), np.arange(4 * len(quads)).reshape(-1, 4))

    def _name_settlements(self, ground: Any, settlements: dict[str, arrays.Array]) -> None:
        for old in ground.children:
            if "terrane_settlement" in old and old["terrane_settlement"] not in settlements:
                bpy.data.objects.remove(old)
        for name, centre in settlements.items():
            marker = _marked(ground.children, "terrane_settlement", name) or self._new_object(name, None, ground)
            marker["terrane_settlement"], marker.location, marker.show_name = name, centre, True

    def _new_stand(self, ground: Any, species: dict[str, Any]) -> Any:
        name = species["name"]
        stand = self._new_object(f"{name}, {ground.name}", bpy.data.meshes.new(name), ground)
        stand["terrane_species"] = name
        stand.instance_type, stand.use_instance_faces_scale = "FACES", True
        stand.show_instancer_for_render = stand.show_instancer_for_viewport = False
        model = _marked(bpy.data.meshes, "terrane_model", name) or building.new_stand_in(species)
        model["terrane_model"] = name
        self._new_object(name, model, stand)
        return stand


def _name_of(at: Address) -> str:
    return f"Tile {at.x},{at.z} LOD {at.lod}"


def _marked(things: Any, mark: str, value: str) -> Any:
    return next((thing for thing in things if thing.get(mark) == value), None)
