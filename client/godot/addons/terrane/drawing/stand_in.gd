@tool
extends RefCounted
# A generated model of a species or a cover. What it looks like is guessed from its kind, name and proportions.

const Builder := preload("shape_builder.gd")
const Buildings := preload("building_shapes.gd")
const Pictures := preload("foliage_pictures.gd")
const Shapes := preload("stand_in_shapes.gd")
const StandIn := preload("stand_in.gd")

const _BUILDING := preload("shaders/building.gdshader")
const _PLANT := preload("shaders/plant.gdshader")
const _SOLID := preload("shaders/solid.gdshader")

var _shape: Builder
var _picture: Image
var _solid_shader := _SOLID
var _parameters: Dictionary[StringName, Variant]


# These three are for any thread.
static func near(species: TerraneV1.Species) -> StandIn:
	var model := _new(species.name, species.height)
	var shape := model._shape
	var trunk := maxf(species.radius, 0.012 * species.height)
	if not _is_plant(species):
		model._add_solid(species, true)
	elif species.kind == TerraneV1.SpeciesKind.BUSH:
		Shapes.bush(shape, species.height, species.crown)
		model._picture = Pictures.draw(Pictures.Kind.LEAVES)
	elif _mentions(species.name, ["cact"]):
		Shapes.cactus(shape, species.height, species.crown, trunk)
		model._picture = Pictures.draw(Pictures.Kind.FROND)
		model._parameters.merge({&"stem_color": Vector3(0.38, 0.5, 0.3), &"give": 0.0}, true)
	elif _mentions(species.name, ["palm"]):
		Shapes.palm(shape, species.height, species.crown, trunk)
		model._picture = Pictures.draw(Pictures.Kind.FROND)
	elif _is_conifer(species):
		Shapes.conifer(shape, species.height, species.crown, trunk)
		model._picture = Pictures.draw(Pictures.Kind.NEEDLES)
	else:
		Shapes.broadleaf(shape, species.height, species.crown, trunk)
		model._picture = Pictures.draw(Pictures.Kind.LEAVES)
		var pale := _mentions(species.name, ["birch", "aspen"])
		model._parameters[&"stem_color"] = Vector3(0.78, 0.76, 0.7) if pale else Vector3(0.44, 0.38, 0.3)
	return model


static func far(species: TerraneV1.Species) -> StandIn:
	if _mentions(species.name, ["cact", "palm"]):
		return near(species)
	var model := _new(species.name, species.height)
	if not _is_plant(species):
		model._add_solid(species, false)
		return model
	var tree := Pictures.Kind.POINTED_TREE if _is_conifer(species) else Pictures.Kind.ROUND_TREE
	Shapes.billboard(model._shape, species.height, species.crown)
	model._picture = Pictures.draw(Pictures.Kind.BUSH if species.kind == TerraneV1.SpeciesKind.BUSH else tree)
	model._parameters[&"billboard"] = true
	return model


static func of_cover(cover: TerraneV1.Cover) -> StandIn:
	var model := _new(cover.name, cover.height)
	model._parameters.merge({&"stem_color": Vector3(0.42, 0.55, 0.27), &"give": 0.06 * cover.height}, true)
	if _mentions(cover.name, ["fern", "bracken"]):
		Shapes.fronds(model._shape, Vector3.ZERO, cover.height, 8, 0.15)
		model._picture = Pictures.draw(Pictures.Kind.FROND)
	else:
		Shapes.tuft(model._shape, cover.height)
		var flowers := _mentions(cover.name, ["flower", "dais", "popp", "bloom", "heather"])
		model._picture = Pictures.draw(Pictures.Kind.FLOWERS if flowers else Pictures.Kind.GRASS)
	return model


# Its material takes "color" and "tint", and for a plant "wind" and "snow_line".
func mesh() -> ArrayMesh:
	var material := ShaderMaterial.new()
	material.shader = _PLANT if _picture else _solid_shader
	if _picture:
		material.set_shader_parameter(&"picture", ImageTexture.create_from_image(_picture))
	for parameter in _parameters:
		material.set_shader_parameter(parameter, _parameters[parameter])
	return _shape.mesh(material)


static func _new(name: String, height: float) -> StandIn:
	var model := StandIn.new()
	model._shape = Builder.new(name)
	model._parameters = {&"height": height, &"give": 0.003 * height}
	return model


func _add_solid(species: TerraneV1.Species, is_near: bool) -> void:
	if species.footprint_x > 0:
		var size := Vector3(species.footprint_x, species.height, species.footprint_z)
		Buildings.new(_shape, is_near).build(species.name, size)
		_solid_shader = _BUILDING
	else:
		var radius := species.radius if species.radius > 0 else species.crown
		Shapes.rock(_shape, species.height, radius, 9 if is_near else 3)


static func _is_plant(species: TerraneV1.Species) -> bool:
	return species.kind in [TerraneV1.SpeciesKind.TREE, TerraneV1.SpeciesKind.BUSH]


static func _is_conifer(species: TerraneV1.Species) -> bool:
	return _mentions(species.name, ["pine", "spruce", "fir", "larch", "cedar"]) or species.crown < 0.15 * species.height


static func _mentions(name: String, words: Array[String]) -> bool:
	return words.any(func(word: String) -> bool: return name.containsn(word))
