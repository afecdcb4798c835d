"""Fetches regions of a Terrane world as meshes, and refreshes what has changed."""

import bpy

from . import panel

# For Blender before 4.2. Later ones read blender_manifest.toml.
bl_info = {
    "name": "Terrane",
    "description": "Fetches terrain, with its surfaces and plants, from a Terrane server",
    "version": (0, 2, 0),
    "blender": (3, 4, 0),
    "location": "3D View > Sidebar > Terrane",
    "category": "Import-Export",
}

CLASSES = (panel.Settings, panel.Fetch, panel.Panel)


def register() -> None:
    for one in CLASSES:
        bpy.utils.register_class(one)
    bpy.types.Scene.terrane = bpy.props.PointerProperty(type=panel.Settings)
    bpy.types.WindowManager.terrane_token = panel.token_field()


def unregister() -> None:
    del bpy.types.WindowManager.terrane_token
    del bpy.types.Scene.terrane
    for one in reversed(CLASSES):
        bpy.utils.unregister_class(one)
