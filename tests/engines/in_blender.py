"""Runs inside Blender, for test_blender.py: installs the add-on, fetches a region, and reports on the scene."""

import json
import sys

import bpy

archive, blend, report, settings = sys.argv[sys.argv.index("--") + 1:]
if bpy.app.version >= (4, 2, 0):
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
else:
    bpy.ops.preferences.addon_install(filepath=archive)
    bpy.ops.preferences.addon_enable(module="terrane")
settings = json.loads(settings)
for name, value in settings.items():
    if name == "token":
        bpy.context.window_manager.terrane_token = value
    else:
        setattr(bpy.context.scene.terrane, name.removeprefix("then_"), value)
try:
    bpy.ops.terrane.fetch()
except RuntimeError as error:
    sys.exit(f"Refused: {error}")

tiles = {}
for ground in (one for one in bpy.data.objects if "terrane_tile" in one):
    mesh = ground.data
    image = next(node.image for node in mesh.materials[0].node_tree.nodes if node.type == "TEX_IMAGE")
    pixels, width = image.pixels[:], image.size[0]
    colors = {}
    for loop, (u, v) in zip(mesh.loops, (corner.uv for corner in mesh.uv_layers[0].data)):
        at = 4 * (int(v * width) * width + int(u * width))
        colors[loop.vertex_index] = pixels[at:at + 3]
    tiles[ground["terrane_tile"]] = {
        "points": [list(ground.matrix_basis @ vertex.co) for vertex in mesh.vertices],
        "colors": [colors[index] for index in range(len(mesh.vertices))],
        "surfaces": {name: [one.value for one in weights.data]
                     for name, weights in mesh.attributes.items() if name.startswith("surface.")},
        "faces": len(mesh.polygons),
        "faces_up": all(face.normal.z > 0 for face in mesh.polygons),
        "rock": [list(face.center) for face in mesh.polygons if face.material_index == 1],
        "valid": not mesh.validate(),
        "children": [child.name for child in ground.children],
        "settlements": {child.name: list(child.location) for child in ground.children if "terrane_settlement" in child},
        "bridges": [[*face.center, *face.normal] for child in ground.children if child.name.startswith("Bridges")
                    for face in child.data.polygons],
    }
    # What an artist does between two fetches.
    if not ground.name.startswith("Mine"):
        ground.name = "Mine"
        bpy.context.scene.collection.objects.link(well := bpy.data.objects.new("Well", None))
        well.parent = ground

instances = [[list(row) for row in one.matrix_world] for one in bpy.context.evaluated_depsgraph_get().object_instances
             if one.is_instance and one.object.type == "MESH"]
with open(report, "w") as file:
    json.dump({"tiles": tiles, "instances": instances}, file)
bpy.ops.wm.save_as_mainfile(filepath=blend)
