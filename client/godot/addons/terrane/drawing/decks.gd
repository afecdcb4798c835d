@tool
extends "../scene/layer.gd"
# Draws platforms and the decks of bridges, and near the bodies the obstacles that edits have made.

const Builder := preload("shape_builder.gd")
const Solids := preload("../scene/solids.gd")

const _FEED := "features"
const _WOOD := Vector3(0.56, 0.43, 0.3)
const _STONE := Vector3(0.58, 0.56, 0.52)

var _deck_material: Material
var _obstacle_material: Material


func _init(shared: Context) -> void:
	super(shared, "Decks")
	_deck_material = context.palette.decks if context.palette.decks else _stand_in(_WOOD, true)
	_obstacle_material = context.palette.obstacles if context.palette.obstacles else _stand_in(_STONE, false)


func feeds() -> Array[TerraneV1.Feed]:
	return [new_feed(_FEED, TerraneV1.TileKind.FEATURES, context.tree_distance())]


func prepare(tile: TerraneTile, prepared: Prepared) -> void:
	var prisms: Array[PackedVector3Array]
	if tile.feed == _FEED:
		for feature in (tile.part as TerraneV1.FeaturesPart).features:
			for first in range(0, feature.slabs.size(), 12):
				prisms.append(Solids.corners_of(feature.slabs.slice(first, first + 12), feature.thickness))
	elif tile.feed == Tiles.RAYS:
		var solids := (tile.part as TerraneV1.RaysPart).solids
		for row in solids.size():
			if solids.number(row, Solids.Table.SPECIES) < 0:
				prisms.append(Builder.box_corners(Solids.transform_of(solids, row), Solids.size_of(solids, row)))
	if prisms:
		var shape := Builder.new()
		for corners in prisms:
			shape.prism(corners, Vector2(0, 1))
		prepared.makers.append(_make.bind(shape, _deck_material if tile.feed == _FEED else _obstacle_material))


static func _make(shape: Builder, material: Material) -> Node3D:
	var node := MeshInstance3D.new()
	node.mesh = shape.mesh(material)
	return node


static func _stand_in(color: Vector3, boards: bool) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = preload("shaders/solid.gdshader")
	material.set_shader_parameter(&"color", color)
	material.set_shader_parameter(&"tint", color)
	material.set_shader_parameter(&"boards", boards)
	return material
