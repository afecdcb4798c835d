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


## The answer of [method TerraneQuestions.probe].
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


## The answer of [method TerraneQuestions.cast_ray].
class Hit:
	extends Answer
	## [code]UNSPECIFIED[/code] if the way is clear.
	var what := TerraneV1.HitKind.UNSPECIFIED
	## With no hit, the ray's own end.
	var position: Vector3
	var normal: Vector3
	## For the ground: the name of its surface.
	var surface: String
	## Of an instance, obstacle, platform or bridge.
	var id: int
	## For an instance.
	var species: TerraneV1.Species


## The answer of [method TerraneQuestions.find].
class Instances:
	extends Answer
	## Nearest first.
	var instances: Array[TerraneInstance]


## A village, a town or a single site.
class Settlement:
	var id: int
	var name: String
	## Its centre.
	var position: Vector3


## The answer of [method TerraneQuestions.find_settlements].
class Settlements:
	extends Answer
	## Nearest first.
	var settlements: Array[Settlement]


## Some places. There may be fewer than were asked for.
class Places:
	extends Answer
	var points: PackedVector3Array


## The answer of [method TerraneQuestions.find_path].
class Route:
	extends Answer
	## Its ends and corners. If it does not reach the goal, it ends as near as it can.
	var points: PackedVector3Array
	## With a [code]detail_distance[/code], the way on from the last point. It is a guess, and not safe to walk.
	var onward: PackedVector3Array
	var outcome := TerraneV1.PathOutcome.UNSPECIFIED


## The answer of [method TerraneQuestions.explain].
class Reasons:
	extends Answer
	## From 0 to 1: the chance that one could stand there.
	var chance: float
	## What each of the species' rules let through, in order.
	var rules: Array[TerraneV1.RuleOutcome]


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
		ground.normal = _direction(ground.details.normal)
		ground.surface = _name_in(world.surfaces, ground.details.surface)
		ground.biome = _name_in(world.biomes, ground.details.biome) if ground.details.has_biome else ""
	return ground


## The first thing on a straight line, however long. With [param water], the surface of water stops it too.
func cast_ray(from: Vector3, to: Vector3, water := false) -> Hit:
	var ray := TerraneV1.Ray.new()
	ray.from = _placed(TerraneV1.Position.new(), from)
	ray.to = _placed(TerraneV1.Position.new(), to)
	ray.water = water
	var request := TerraneV1.CastRaysRequest.new()
	request.rays.append(ray)
	var reply := await _world.client.cast_rays(request)
	var hit := Hit.new()
	var world := await _describe(reply, hit)
	if hit.failure == null:
		var met := reply.hits[0]
		hit.what = met.what
		hit.position = _in_scene(met.point)
		hit.normal = _direction(met.normal)
		hit.surface = _name_in(world.surfaces, met.surface) if met.has_surface else ""
		hit.id = met.id
		hit.species = TerraneInstance.species_in(world, met.species) if met.has_species else null
	return hit


## The nearest instances of these species, or with no names of any. [param within] is in metres on the map.
func find(species: PackedStringArray, near: Vector3, within: float, count := 1) -> Instances:
	var query := TerraneV1.FindQuery.new()
	query.species = species
	var reply := await _find_near(query, near, within, count)
	var answer := Instances.new()
	var world := await _describe(reply, answer)
	if answer.failure == null:
		for found in reply.results[0].found:
			var instance := TerraneInstance.new()
			instance.id = found.id
			instance.species = TerraneInstance.species_in(world, found.species)
			instance.position = _in_scene(found)
			instance.at = TerraneV1.Point.new()
			instance.at.x = found.x
			instance.at.z = found.z
			answer.instances.append(instance)
	return answer


## The nearest settlements. With no [param within], it looks as far as 32 tiles are wide.
func find_settlements(near: Vector3, within := 0.0, count := 1) -> Settlements:
	var query := TerraneV1.FindQuery.new()
	query.features.append(TerraneV1.FeatureKind.SETTLEMENT)
	var reply := await _find_near(query, near, within, count)
	var answer := Settlements.new()
	answer.failure = reply.failure
	if answer.failure == null:
		for found in reply.results[0].found:
			var settlement := Settlement.new()
			settlement.id = found.id
			settlement.name = found.name
			settlement.position = _in_scene(found)
			answer.settlements.append(settlement)
	return answer


## Places for spawn points or camps, best first and [param spacing] metres apart. [param mask] is the name of one of the
## world's, or conditions as a recipe writes them: [code]{ slope = [lb]0, 8[rb], water_depth = [lb]0, 0[rb] }[/code].
func find_sites(mask: String, near: Vector3, within: float, count := 1, spacing := 0.0) -> Places:
	var request := TerraneV1.FindSitesRequest.new()
	request.mask = mask
	request.near = _world.to_map(near)
	request.within = within
	request.count = count
	request.spacing = spacing
	var reply := await _world.client.find_sites(request)
	return _places(reply, reply.sites)


## A way for the world's navigation agent, beyond the navigation regions that are loaded. With a
## [param detail_distance], only that many metres of it are found exactly, which is far quicker for a long way.
func find_path(from: Vector3, to: Vector3, detail_distance := 0.0) -> Route:
	var request := TerraneV1.FindPathRequest.new()
	request.agent = _world.navigation_agent
	request.from = _world.to_map(from)
	request.to = _world.to_map(to)
	request.from_y = from.y
	request.to_y = to.y
	request.detail_distance = detail_distance
	var reply := await _world.client.find_path(request)
	var route := Route.new()
	route.failure = reply.failure
	route.outcome = reply.outcome
	route.points = reply.points.map(_in_scene)
	route.onward = reply.route.map(_in_scene)
	return route


## The nearest place where the agent can stand, if there is one within so many metres.
func find_walkable(near: Vector3, within := 64.0) -> Places:
	var request := TerraneV1.FindWalkableRequest.new()
	request.agent = _world.navigation_agent
	request.places.append(_placed(TerraneV1.PathEnd.new(), near))
	request.within = within
	var reply := await _world.client.find_walkable(request)
	return _places(reply, [reply.places[0].point] if reply.places and reply.places[0].has_point else [])


## Places that the agent can walk to, spread evenly. The same seed gives the same ones.
func find_random_points(from: Vector3, within: float, count := 1, random_seed := 0) -> Places:
	var request := TerraneV1.FindRandomPointsRequest.new()
	request.agent = _world.navigation_agent
	request.from = _placed(TerraneV1.PathEnd.new(), from)
	request.within = within
	request.count = count
	request.seed = random_seed
	var reply := await _world.client.find_random_points(request)
	return _places(reply, reply.points)


## Why a species does or does not grow at a place.
func explain(species: String, at: Vector3) -> Reasons:
	var query := TerraneV1.ExplainQuery.new()
	query.species = species
	query.at = _world.to_map(at)
	var request := TerraneV1.ExplainRequest.new()
	request.queries.append(query)
	var reply := await _world.client.explain(request)
	var reasons := Reasons.new()
	reasons.failure = reply.failure
	if reasons.failure == null:
		reasons.chance = reply.explanations[0].got
		reasons.rules = reply.explanations[0].rules
	return reasons


# The description that a reply's indices refer to. If either call failed, the answer gets the failure.
func _describe(reply: TerraneMessage, answer: Answer) -> TerraneV1.World:
	answer.failure = reply.failure
	if answer.failure or _world.description:
		return _world.description
	var described := await _world.client.get_world(TerraneV1.GetWorldRequest.new())
	answer.failure = described.failure
	return described.world


func _places(reply: TerraneMessage, points: Array) -> Places:
	var places := Places.new()
	places.failure = reply.failure
	places.points = points.map(_in_scene)
	return places


# These two are for any of the messages that have x, y and z in world metres.
func _placed(message: TerraneMessage, at: Vector3) -> TerraneMessage:
	message.set(&"x", _world.origin_x + at.x)
	message.set(&"y", at.y)
	message.set(&"z", _world.origin_z + at.z)
	return message


func _in_scene(message: TerraneMessage) -> Vector3:
	var place: PackedFloat64Array = [message.get(&"x"), message.get(&"y"), message.get(&"z")]
	return Vector3(place[0] - _world.origin_x, place[1], place[2] - _world.origin_z)


static func _direction(vector: TerraneV1.Vector) -> Vector3:
	return Vector3(vector.x, vector.y, vector.z)


# A new recipe may have come between the description and the reply.
static func _name_in(items: Array, index: int) -> String:
	var item: TerraneMessage = items[index] if index < items.size() else null
	return item.get(&"name") if item else ""


func _find_near(query: TerraneV1.FindQuery, near: Vector3, within: float, count: int) -> TerraneV1.FindResponse:
	query.near = _world.to_map(near)
	query.within = within
	query.count = count
	var request := TerraneV1.FindRequest.new()
	request.queries.append(query)
	return await _world.client.find(request)
