@tool
class_name TerraneQuestions
extends RefCounted
## Asks the server about places, whether or not they are loaded. Positions are the scene's. Await each call.
##
## These are the usual forms. [member TerraneWorld.client] has the whole of each call, with its batches and options.


## What every answer has.
class Answer:
	## Why the call failed, or null.
	var failure: TerraneError


class Ground:
	extends Answer
	## On the ground, under or over the place that was asked about.
	var position: Vector3
	var normal: Vector3
	## The name of the surface with the most weight.
	var surface: String
	## Empty outside every biome.
	var biome: String
	## Water, climate and soil.
	var details: TerraneV1.Probe


class Route:
	extends Answer
	## Its ends and corners. If it does not reach the goal, it ends as near as it can.
	var points: PackedVector3Array
	var outcome := TerraneV1.PathOutcome.UNSPECIFIED


var _world: TerraneWorld


func _init(world: TerraneWorld) -> void:
	_world = world


## The ground at a place.
func probe(at: Vector3) -> Ground:
	var place := _world.to_map(at)
	var request := TerraneV1.ProbeRequest.new()
	request.points.append(place)
	var reply := await _world.client.probe(request)
	var ground := Ground.new()
	var world := await _describe(reply, ground)
	if ground.failure == null:
		ground.details = reply.probes[0]
		ground.position = _world.from_map(place, ground.details.height)
		ground.normal = Vector3(ground.details.normal.x, ground.details.normal.y, ground.details.normal.z)
		ground.surface = world.surfaces[ground.details.surface].name
		ground.biome = world.biomes[ground.details.biome].name if ground.details.has_biome else ""
	return ground


## A way for the world's navigation agent, beyond the navigation regions that are loaded.
func find_path(from: Vector3, to: Vector3) -> Route:
	var request := TerraneV1.FindPathRequest.new()
	request.agent = _world.navigation_agent
	request.from = _world.to_map(from)
	request.to = _world.to_map(to)
	request.from_y = from.y
	request.to_y = to.y
	var reply := await _world.client.find_path(request)
	var route := Route.new()
	route.failure = reply.failure
	route.outcome = reply.outcome
	for point in reply.points:
		route.points.append(Vector3(point.x - _world.origin_x, point.y, point.z - _world.origin_z))
	return route


# The description that a reply's indices refer to. If either call failed, the answer gets the failure.
func _describe(reply: TerraneMessage, answer: Answer) -> TerraneV1.World:
	answer.failure = reply.failure
	if answer.failure or _world.description:
		return _world.description
	var described := await _world.client.get_world(TerraneV1.GetWorldRequest.new())
	answer.failure = described.failure
	return described.world
