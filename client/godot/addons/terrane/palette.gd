@tool
class_name TerranePalette
extends Resource
## Your textures and scenes for a world's names. Whatever it leaves out gets a stand-in. The Terrane dock fills it in.

## By the name of a surface, or of its texture in the recipe. Of each material, the albedo colour and texture, normal
## map, roughness and its texture, and metallic are used. The recipe's [code]tiling[/code] gives the size.
@export var surfaces: Dictionary[String, BaseMaterial3D]
## By the name of a species or a cover; "oak/2" is for variant 2 alone. The meshes of each scene are drawn as
## MultiMeshes, with their materials. Its origin is its foot, and its scripts and collision are not used.
@export var scenes: Dictionary[String, PackedScene]
## Simple models of species, for beyond [member TerraneWorld.model_distance]. A tree without one gets a stand-in there.
@export var far_scenes: Dictionary[String, PackedScene]
## For platforms and bridges. Their UVs are in metres.
@export var decks: Material
## For the obstacles that edits make.
@export var obstacles: Material
## Surfaces' textures are scaled to this size.
@export_enum("256:256", "512:512", "1024:1024", "2048:2048") var texture_size := 1024
