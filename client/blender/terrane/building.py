"""Makes Blender's meshes, images, materials and stand-in models."""

from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from .arrays import Array

LONGEST_NAME_BYTES = 63
ROCK_COLOR = "rock color"
WALL_COLOR = {"red": 215, "green": 205, "blue": 185}


def fill_mesh(mesh: Any, positions: Array, faces: Array) -> None:
    """Replaces its geometry, and keeps its materials. All faces have the same number of corners."""
    mesh.clear_geometry()
    mesh.vertices.add(len(positions))
    mesh.vertices.foreach_set("co", positions.astype("f4").ravel())
    mesh.loops.add(faces.size)
    mesh.loops.foreach_set("vertex_index", faces.astype("i4").ravel())
    mesh.polygons.add(len(faces))
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, faces.shape[1], "i4"))
    if bpy.app.version < (3, 6, 0):
        mesh.polygons.foreach_set("loop_total", np.full(len(faces), faces.shape[1], "i4"))
    mesh.update(calc_edges=True)


def fill_ground(mesh: Any, ground: tuple[Array, ...], spacing: float, weights: dict[str, Array]) -> None:
    """With a UV map for its colour image, and each surface's weight as an attribute."""
    positions, normals, _, triangles = ground
    fill_mesh(mesh, positions, triangles)
    if len(triangles) == 0:
        return
    samples = np.rint(positions[:, :2] / (spacing, -spacing)).astype(int)
    width = len(next(iter(weights.values())))
    uvs = (samples + 0.5) / (width, -width) + (0, 1)
    mesh.uv_layers.new(name="UVMap").data.foreach_set("uv", uvs[triangles].astype("f4").ravel())
    for name, grid in weights.items():
        short = f"surface.{name}".encode()[:LONGEST_NAME_BYTES].decode(errors="ignore")
        values = grid[samples[:, 1], samples[:, 0]] / np.float32(255)
        mesh.attributes.new(short, "FLOAT", "POINT").data.foreach_set("value", values)
    # The server's normals are equal across borders, which Blender's own would not be.
    mesh.polygons.foreach_set("use_smooth", np.ones(len(triangles), bool))
    if bpy.app.version < (4, 1, 0):
        mesh.use_auto_smooth = True
    mesh.normals_split_custom_set_from_vertices(normals.tolist())


def paint_rock(mesh: Any, colors: Array, faces: int) -> None:
    """The last faces are caves, arches and tunnels, which an image from above cannot colour."""
    mesh.attributes.new(ROCK_COLOR, "FLOAT_COLOR", "POINT").data.foreach_set("color", colors.astype("f4").ravel())
    if len(mesh.materials) < 2:
        material = next((one for one in bpy.data.materials if "terrane_rock" in one), None)
        if material is None:
            material = new_material("Rock", attribute=ROCK_COLOR)
            material["terrane_rock"] = True
        mesh.materials.append(material)
    is_rock = np.arange(len(mesh.polygons)) >= len(mesh.polygons) - faces
    mesh.polygons.foreach_set("material_index", is_rock.astype("i4"))


def fill_image(image: Any, png: bytes) -> None:
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    image.alpha_mode = "NONE"  # Its alpha is forest cover, not opacity.
    image.buffers_free()


def new_material(name: str, color: Any = None, image: Any = None, attribute: str = "") -> Any:
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0, 0):
        material.use_nodes = True
    nodes = material.node_tree.nodes
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Roughness"].default_value = 0.9
    if color is not None:
        linear = [((color.get(channel, 0) / 255 + 0.055) / 1.055) ** 2.4 for channel in ("red", "green", "blue")]
        material.diffuse_color = shader.inputs["Base Color"].default_value = (*linear, 1)
    if image is not None:
        texture = nodes.new("ShaderNodeTexImage")
        texture.image, texture.extension, texture.location = image, "EXTEND", (-320, 280)
        material.node_tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    if attribute:
        source = nodes.new("ShaderNodeAttribute")
        source.attribute_name, source.location = attribute, (-320, 280)
        material.node_tree.links.new(source.outputs["Color"], shader.inputs["Base Color"])
    return material


def shared_material(name: str, color: dict[str, int]) -> Any:
    material = next((one for one in bpy.data.materials if one.get("terrane_material") == name), None)
    if material is None:
        material = new_material(name, color=color)
        material["terrane_material"] = name
    return material


def _new_house(species: dict[str, Any]) -> Any:
    """Its roof has the species' colour, and a ridge that runs the long way."""
    width, depth, height = species["footprintX"], species["footprintZ"], species.get("height", 1)
    length, span = max(width, depth) / 2, min(width, depth) / 2
    eaves = height - min(span, 0.48 * height)
    gable = [(-span, 0), (span, 0), (span, eaves), (0, height), (-span, eaves)]
    corners = [(x, y, z) if width >= depth else (-y, x, z) for x in (length, -length) for y, z in gable]
    sides = [(i, i + 5, (i + 1) % 5 + 5, (i + 1) % 5) for i in range(5)]
    mesh = bpy.data.meshes.new(species["name"])
    mesh.from_pydata(corners, [], [*sides, range(5), range(9, 4, -1)])
    mesh.materials.append(new_material(species["name"], color=species.get("color", {})))
    mesh.materials.append(shared_material("Walls", WALL_COLOR))
    mesh.polygons.foreach_set("material_index", [1, 1, 0, 0, 1, 1, 1])
    return mesh


def new_stand_in(species: dict[str, Any]) -> Any:
    """A mesh of the species' size and colour, with its foot at the origin."""
    if species.get("footprintX") and species.get("kind") == "SPECIES_KIND_BUILDING":
        return _new_house(species)
    height = species.get("height", 1)
    radius = max(species.get("crown", 0), species.get("radius", 0), 0.2)
    shape = bmesh.new()
    if species.get("footprintX"):
        sides = Matrix.Diagonal((species["footprintX"], species["footprintZ"], height, 1))
        bmesh.ops.create_cube(shape, size=1, matrix=sides @ Matrix.Translation((0, 0, 0.5)))
    elif species.get("kind") == "SPECIES_KIND_TREE":
        for bottom, top, width, tip in ((0, 0.2, radius / 8, radius / 8), (0.2, 1, radius, 0)):
            bmesh.ops.create_cone(shape, cap_ends=True, segments=8, radius1=width, radius2=tip,
                                  depth=(top - bottom) * height,
                                  matrix=Matrix.Translation((0, 0, (bottom + top) * height / 2)))
    else:
        sides = Matrix.Diagonal((radius, radius, 0.7 * height, 1))
        bmesh.ops.create_icosphere(shape, subdivisions=1, radius=1, matrix=sides @ Matrix.Translation((0, 0, 0.4)))
    mesh = bpy.data.meshes.new(species["name"])
    shape.to_mesh(mesh)
    shape.free()
    mesh.materials.append(new_material(species["name"], color=species.get("color", {})))
    return mesh
