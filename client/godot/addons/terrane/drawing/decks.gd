@tool
extends "../scene/layer.gd"
# Draws platforms and bridges, and near the bodies the obstacles that edits have made.

const Builder := preload("shape_builder.gd")
const Solids := preload("../scene/solids.gd")

const _FEED := "features"
const _WOOD := Vector3(0.56, 0.43, 0.3)
const _STONE := Vector3(0.58, 0.56, 0.52)
# In metres. A pile is as deep as the highest viaduct, and the ground hides the rest.
const _TIMBER := 0.3
const _RAIL_HEIGHT := 1.0
const _PILE_DEPTH := 40.0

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
		var features := (tile.part as TerraneV1.FeaturesPart).features
		# A drawn road's bridge may pass over another road, which a pile would stand in.
		var generated: Dictionary[int, bool]
		for feature in features:
			generated[feature.id] = not feature.type.is_empty()
		for feature in features:
			for first in range(0, feature.slabs.size(), 12):
				var slab := Solids.corners_of(feature.slabs.slice(first, first + 12), feature.thickness)
				prisms.append(slab)
				if feature.kind == TerraneV1.FeatureKind.BRIDGE:
					var has_piles: bool = generated.get(feature.road, false) and first % 24 == 12
					prisms.append_array(_timbers_of(slab, has_piles))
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


# The posts and rails along both edges of one slab of a bridge.
static func _timbers_of(slab: PackedVector3Array, has_piles: bool) -> Array[PackedVector3Array]:
	var timbers: Array[PackedVector3Array]
	var wide := _TIMBER / slab[0].distance_to(slab[1])
	var long := _TIMBER / slab[0].distance_to(slab[3])
	var post := _PILE_DEPTH if has_piles else _RAIL_HEIGHT + 3 * _TIMBER
	for left: float in [-wide, 1]:
		timbers.append(_part_of(slab, Rect2(left, 0, wide, long), _RAIL_HEIGHT + _TIMBER / 2, post))
		for rise: float in [_RAIL_HEIGHT, _RAIL_HEIGHT / 2]:
			timbers.append(_part_of(slab, Rect2(left + wide / 4, 0, wide / 2, 1), rise, _TIMBER / 2))
	return timbers


# A prism over these shares of a slab's width and length.
static func _part_of(slab: PackedVector3Array, shares: Rect2, rise: float, depth: float) -> PackedVector3Array:
	var corners := PackedVector3Array()
	for height: float in [rise, rise - depth]:
		for corner: Vector2 in [Vector2.ZERO, Vector2.RIGHT, Vector2.ONE, Vector2.DOWN]:
			var at := shares.position + corner * shares.size
			corners.append(slab[0].lerp(slab[1], at.x).lerp(slab[3].lerp(slab[2], at.x), at.y) + Vector3.UP * height)
	return corners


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
