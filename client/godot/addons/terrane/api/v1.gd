# Written by scripts/message_code, from the .proto files.
@tool
class_name TerraneV1
## The messages of Terrane's API. Positions in them are in world metres.

@warning_ignore_start("shadowed_global_identifier")

## Who is waiting.
enum Priority {
	UNSPECIFIED = 0,
	PLAYER = 1,
	BULK = 2,
}

## A quarter of the world's year.
enum Season {
	UNSPECIFIED = 0,
	SPRING = 1,
	SUMMER = 2,
	AUTUMN = 3,
	WINTER = 4,
}

## A time of day, set by where the sun is.
enum TimePreset {
	UNSPECIFIED = 0,
	DAWN = 1,
	NOON = 2,
	DUSK = 3,
	NIGHT = 4,
}

## The kinds of tile.
enum TileKind {
	UNSPECIFIED = 0,
	HEIGHT = 1,
	SPLAT = 2,
	VEGETATION = 3,
	WATER = 4,
	MASK = 5,
	NAV = 6,
	MESH = 7,
	COLLISION = 8,
	NAV_GEOMETRY = 9,
	COVER = 10,
	CONTROL = 11,
	COLOR = 12,
	FEATURES = 13,
	RAYS = 14,
	VOLUME = 15,
}

## How a tile's values travel. Plain and packed give exactly the same values.
enum Encoding {
	UNSPECIFIED = 0,
	PLAIN = 1,
	PACKED = 2,
	COMPACT = 3,
}

## The kinds of feature. Later releases may add more, so pass over any that you do not know.
enum FeatureKind {
	UNSPECIFIED = 0,
	ROAD = 1,
	CHANNEL = 2,
	RIVER = 3,
	PLATFORM = 4,
	BRIDGE = 5,
	WATERFALL = 6,
	RAPIDS = 7,
	POOL = 8,
	CAVE_MOUTH = 9,
	CAVE_PASSAGE = 10,
	CAVE_CHAMBER = 11,
	ARCH = 12,
	OVERHANG = 13,
	SEA_CAVE = 14,
	TUNNEL = 15,
	SETTLEMENT = 16,
	PLOT = 17,
	FIELD = 18,
	FORD = 19,
}

## In the order in which species claim the ground.
enum SpeciesKind {
	UNSPECIFIED = 0,
	BUILDING = 1,
	RESOURCE = 2,
	ROCK = 3,
	TREE = 4,
	BUSH = 5,
}

## What a ray can hit. Later releases may add more.
enum HitKind {
	UNSPECIFIED = 0,
	GROUND = 1,
	WATER = 2,
	INSTANCE = 3,
	OBSTACLE = 4,
	PLATFORM = 5,
	BRIDGE = 6,
}

## How a patch's heights combine with the ground.
enum PatchBlend {
	UNSPECIFIED = 0,
	REPLACE = 1,
	ADD = 2,
}

## Whether a carve takes rock away or adds it.
enum CarveMode {
	UNSPECIFIED = 0,
	DIG = 1,
	FILL = 2,
}

## What made a revision.
enum ChangeKind {
	UNSPECIFIED = 0,
	RECIPE = 1,
	EDITS = 2,
	UNDO = 3,
	REDO = 4,
}

## What a mesh has of caves, arches and tunnels.
enum MeshVolumes {
	UNSPECIFIED = 0,
	JOINED = 1,
	HOLES = 2,
	NONE = 3,
}

## Where vertex colours come from.
enum MeshColors {
	UNSPECIFIED = 0,
	SURFACES = 1,
	HEIGHT = 2,
}

## The shapes of obstacles.
enum ObstacleShape {
	UNSPECIFIED = 0,
	CYLINDER = 1,
	BOX = 2,
}

## How a search ended.
enum PathOutcome {
	UNSPECIFIED = 0,
	COMPLETE = 1,
	UNREACHABLE = 2,
	LIMIT_REACHED = 3,
	START_BLOCKED = 4,
	GOAL_BLOCKED = 5,
	PARTIAL = 6,
}

## Each includes those before it.
enum Rights {
	UNSPECIFIED = 0,
	READ = 1,
	EDIT = 2,
	ADMIN = 3,
}

## A new edit.
class AddedEdit extends TerraneMessage:
	## Never reused within a world.
	var id: int
	## The id that a placed instance, an obstacle, a platform or a tunnel has in tiles. Otherwise 0.
	var instance_id: int
	## For a removal: whether the instance stood until this edit took it away. Of any number of calls that fell one
	## tree, exactly one is told so. A retry with the same request id gets the first answer.
	var removed_instance: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.UINT64, Count.ONE],
		2: [&"instance_id", Kind.FIXED64, Count.ONE],
		3: [&"removed_instance", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Who walks on a navmesh.
class Agent extends TerraneMessage:
	var name: String
	var radius: float
	var height: float
	var max_slope: float
	var max_step: float
	## Deeper water blocks.
	var max_depth: float
	## Of the grid that the navmesh is baked on, before it is rounded so that whole cells fill a tile.
	var cell_size: float
	## How far the navmesh's heights may be from the ground's.
	var detail_error: float
	## A polygon's area type is an index into these.
	var areas: Array[NavArea]
	var nav_mesh_params: NavMeshParams:
		set(value):
			nav_mesh_params = value
			has_nav_mesh_params = true
	var has_nav_mesh_params: bool
	## How far apart the ends of a FindPath call may be.
	var max_path_distance: float
	## The most Detour tiles that one FindPath call may ask to search.
	var max_path_tiles: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"name", Kind.STRING, Count.ONE],
		2: [&"radius", Kind.FLOAT, Count.ONE],
		3: [&"height", Kind.FLOAT, Count.ONE],
		4: [&"max_slope", Kind.FLOAT, Count.ONE],
		5: [&"max_step", Kind.FLOAT, Count.ONE],
		6: [&"max_depth", Kind.FLOAT, Count.ONE],
		7: [&"cell_size", Kind.FLOAT, Count.ONE],
		8: [&"detail_error", Kind.FLOAT, Count.ONE],
		9: [&"areas", Kind.MESSAGE, Count.REPEATED, NavArea],
		10: [&"nav_mesh_params", Kind.MESSAGE, Count.ONE, NavMeshParams],
		11: [&"max_path_distance", Kind.DOUBLE, Count.ONE],
		12: [&"max_path_tiles", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A batch.
class ApplyEditsRequest extends TerraneMessage:
	var world: String
	var options: ChangeOptions:
		set(value):
			options = value
			has_options = true
	var has_options: bool
	## Together they may add up to 10,000 edits.
	var operations: Array[EditOperation]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"options", Kind.MESSAGE, Count.ONE, ChangeOptions],
		3: [&"operations", Kind.MESSAGE, Count.REPEATED, EditOperation],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The revision that a batch made.
class ApplyEditsResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	## The edits that it added, in order.
	var added: Array[AddedEdit]
	## Whether an earlier call with this request id had already made the revision.
	var unchanged: bool
	## Of doubtful things in the edits, such as an 8-bit image.
	var warnings: Array[Problem]
	## How many edits it removed, and how many it changed, disabled, enabled or moved.
	var removed: int
	var changed: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"added", Kind.MESSAGE, Count.REPEATED, AddedEdit],
		3: [&"unchanged", Kind.BOOL, Count.ONE],
		4: [&"warnings", Kind.MESSAGE, Count.REPEATED, Problem],
		5: [&"removed", Kind.UINT32, Count.ONE],
		6: [&"changed", Kind.UINT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A kind of landscape.
class Biome extends TerraneMessage:
	var name: String
	## For maps.
	var color: Srgb:
		set(value):
			color = value
			has_color = true
	var has_color: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"name", Kind.STRING, Count.ONE],
		2: [&"color", Kind.MESSAGE, Count.ONE, Srgb],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## An upright rectangle on the map.
class Box extends TerraneMessage:
	## The north-west corner.
	var min: Point:
		set(value):
			min = value
			has_min = true
	var has_min: bool
	## The south-east corner.
	var max: Point:
		set(value):
			max = value
			has_max = true
	var has_max: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"min", Kind.MESSAGE, Count.ONE, Point],
		2: [&"max", Kind.MESSAGE, Count.ONE, Point],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A solid box on the ground, such as a player's wall. It blocks navigation and is in collision tiles.
class BoxObstacle extends TerraneMessage:
	var center: Point:
		set(value):
			center = value
			has_center = true
	var has_center: bool
	## Its extents before it is turned, up to 256 m.
	var size_x: float
	var size_z: float
	## 0 means 3 m. Agents step over one that is lower than their [code]max_step[/code].
	var height: float
	## Clockwise from above.
	var yaw: float
	## The height of its underside, as for a lintel or a railing on a platform. Unset, it stands on the ground.
	var base: float:
		set(value):
			base = value
			has_base = true
	var has_base: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"center", Kind.MESSAGE, Count.ONE, Point],
		2: [&"size_x", Kind.FLOAT, Count.ONE],
		3: [&"size_z", Kind.FLOAT, Count.ONE],
		4: [&"height", Kind.FLOAT, Count.ONE],
		5: [&"yaw", Kind.FLOAT, Count.ONE],
		6: [&"base", Kind.FLOAT, Count.OPTIONAL],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A tile in the client's own cache, as its ViewTile described it.
class CachedTile extends TerraneMessage:
	var key: String
	var bytes: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"key", Kind.STRING, Count.ONE],
		2: [&"bytes", Kind.UINT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Digs a tunnel along straight lines between points, or a ball at one point. It can add rock instead.
class Carve extends TerraneMessage:
	## Up to 4,096.
	var points: Array[Position]
	## Up to 64 cells.
	var radius: float
	var mode: CarveMode = CarveMode.UNSPECIFIED
	## From 0, smooth, to 1, like a cave's walls. Unset means 0.3.
	var roughness: float:
		set(value):
			roughness = value
			has_roughness = true
	var has_roughness: bool
	## Gives what it digs a floor, this many metres under the points. Unset, it is round.
	var floor: float:
		set(value):
			floor = value
			has_floor = true
	var has_floor: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"points", Kind.MESSAGE, Count.REPEATED, Position],
		2: [&"radius", Kind.FLOAT, Count.ONE],
		3: [&"mode", Kind.INT32, Count.ONE],
		4: [&"roughness", Kind.FLOAT, Count.OPTIONAL],
		5: [&"floor", Kind.FLOAT, Count.OPTIONAL],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks what some rays hit.
class CastRaysRequest extends TerraneMessage:
	## Empty means the default world.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var priority: Priority = Priority.UNSPECIFIED
	var rays: Array[Ray]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"priority", Kind.INT32, Count.ONE],
		4: [&"rays", Kind.MESSAGE, Count.REPEATED, Ray],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One answer for each ray, in order.
class CastRaysResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var hits: Array[RayHit]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"hits", Kind.MESSAGE, Count.REPEATED, RayHit],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Gives an edit new content. It keeps its id, tag and place in the order.
class ChangeEdit extends TerraneMessage:
	var id: int
	## Exactly one edit.
	var content: EditContent:
		set(value):
			content = value
			has_content = true
	var has_content: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.UINT64, Count.ONE],
		2: [&"content", Kind.MESSAGE, Count.ONE, EditContent],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## What every call that makes a revision takes. Each text may have up to 256 bytes, and no control characters.
class ChangeOptions extends TerraneMessage:
	## Whose undo history the change joins. Empty is an author like any other.
	var author: String
	## A label for the revision and for the edits that it adds.
	var tag: String
	## Makes a retry safe. If this author has made a revision with this id, the call changes nothing and answers
	## with that revision; or fails with ALREADY_EXISTS, if it asked for something else.
	var request_id: String
	## If set, the call fails with ABORTED unless this is the newest revision. Number 0 means "no such world".
	var expected_revision: Revision:
		set(value):
			expected_revision = value
			has_expected_revision = true
	var has_expected_revision: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"author", Kind.STRING, Count.ONE],
		2: [&"tag", Kind.STRING, Count.ONE],
		3: [&"request_id", Kind.STRING, Count.ONE],
		4: [&"expected_revision", Kind.MESSAGE, Count.ONE, Revision],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## How many LODs coarser each neighbour is, from 0 to 5. The shared edge or corner then has exactly that
## neighbour's vertices. Name the diagonal neighbours too, or a corner may part from the tiles beside it.
class CoarserNeighbors extends TerraneMessage:
	var north: int
	var north_east: int
	var east: int
	var south_east: int
	var south: int
	var south_west: int
	var west: int
	var north_west: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"north", Kind.INT32, Count.ONE],
		2: [&"north_east", Kind.INT32, Count.ONE],
		3: [&"east", Kind.INT32, Count.ONE],
		4: [&"south_east", Kind.INT32, Count.ONE],
		5: [&"south", Kind.INT32, Count.ONE],
		6: [&"south_west", Kind.INT32, Count.ONE],
		7: [&"west", Kind.INT32, Count.ONE],
		8: [&"north_west", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## An sRGB colour, each channel from 0 to 255.
class Srgb extends TerraneMessage:
	var red: int
	var green: int
	var blue: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"red", Kind.UINT32, Count.ONE],
		2: [&"green", Kind.UINT32, Count.ONE],
		3: [&"blue", Kind.UINT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A kind of grass or flower, which comes as a density map.
class Cover extends TerraneMessage:
	var name: String
	var color: Srgb:
		set(value):
			color = value
			has_color = true
	var has_color: bool
	## Per square metre where its map is 255.
	var density: float
	var height: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"name", Kind.STRING, Count.ONE],
		2: [&"color", Kind.MESSAGE, Count.ONE, Srgb],
		3: [&"density", Kind.FLOAT, Count.ONE],
		4: [&"height", Kind.FLOAT, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for a new token.
class CreateTokenRequest extends TerraneMessage:
	## Up to 256 bytes.
	var name: String
	## From 1 to 256.
	var grants: Array[Grant]
	## Up to 100 years. 0 means for ever. It is cut short so that the token does not outlive the caller's.
	var lifetime_seconds: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"name", Kind.STRING, Count.ONE],
		2: [&"grants", Kind.MESSAGE, Count.REPEATED, Grant],
		3: [&"lifetime_seconds", Kind.UINT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The new token.
class CreateTokenResponse extends TerraneMessage:
	var token: Token:
		set(value):
			token = value
			has_token = true
	var has_token: bool
	## What its holder sends. The server keeps only a hash, and cannot show it again.
	var secret: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"token", Kind.MESSAGE, Count.ONE, Token],
		2: [&"secret", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One edit, as it stands in some revision.
class Edit extends TerraneMessage:
	var id: int
	## The table that it is, and for a layer its type: "height.stamp", "surface", "clear", "patch", "place",
	## "remove", "obstacle", "platform", "carve" and so on.
	var kind: String
	## Of the batch that added it.
	var author: String
	var tag: String
	var added_in_revision: int
	var enabled: bool
	## It acts within these. Unset if it acts everywhere, or has a [code]problem[/code].
	var bounds: Box:
		set(value):
			bounds = value
			has_bounds = true
	var has_bounds: bool
	## Its table, whatever form it came in. That of a HeightPatch lacks the points.
	var toml: String
	var images: Array[ImageFile]
	var patch: HeightPatch:
		set(value):
			patch = value
			has_patch = true
	var has_patch: bool
	## As in AddedEdit.
	var instance_id: int
	## Why it does nothing under this revision's recipe, which may lack a surface or species that it names.
	var problem: String
	## When the server is to remove it, in milliseconds since 1970, UTC. 0 for never.
	var expire_time: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.UINT64, Count.ONE],
		2: [&"kind", Kind.STRING, Count.ONE],
		3: [&"author", Kind.STRING, Count.ONE],
		4: [&"tag", Kind.STRING, Count.ONE],
		5: [&"added_in_revision", Kind.UINT64, Count.ONE],
		6: [&"enabled", Kind.BOOL, Count.ONE],
		7: [&"bounds", Kind.MESSAGE, Count.ONE, Box],
		8: [&"toml", Kind.STRING, Count.ONE],
		9: [&"images", Kind.MESSAGE, Count.REPEATED, ImageFile],
		10: [&"patch", Kind.MESSAGE, Count.ONE, HeightPatch],
		11: [&"instance_id", Kind.FIXED64, Count.ONE],
		12: [&"problem", Kind.STRING, Count.ONE],
		13: [&"expire_time", Kind.INT64, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## What an edit does. A typed form has the name of its table, and its fields have those of the table's keys.
class EditContent extends TerraneMessage:
	## Tables such as [lb][lb]height[rb][rb] and [lb][lb]clear[rb][rb], as docs/edits.md describes. Each becomes one edit.
	var toml: String:
		set(value):
			toml = value
			has_toml = true
	var has_toml: bool
	var patch: HeightPatch
	var place: PlaceInstance
	var remove: RemoveInstance
	var obstacle: BoxObstacle
	var platform: Platform
	var carve: Carve
	## The uploaded files that [code]toml[/code] names, beyond those of the world's recipe.
	var images: Array[ImageFile]
	## What messages call [code]toml[/code].
	var file_name: String
	## If not 0, the server removes these edits once this long has passed, in a revision by the author "expiry". Up to
	## 100 years. In a ChangeEdit, 0 leaves the edit the end that it had.
	var lifetime_seconds: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"toml", Kind.STRING, Count.OPTIONAL],
		2: [&"patch", Kind.MESSAGE, Count.OPTIONAL, HeightPatch],
		3: [&"place", Kind.MESSAGE, Count.OPTIONAL, PlaceInstance],
		4: [&"remove", Kind.MESSAGE, Count.OPTIONAL, RemoveInstance],
		5: [&"obstacle", Kind.MESSAGE, Count.OPTIONAL, BoxObstacle],
		8: [&"platform", Kind.MESSAGE, Count.OPTIONAL, Platform],
		10: [&"carve", Kind.MESSAGE, Count.OPTIONAL, Carve],
		6: [&"images", Kind.MESSAGE, Count.REPEATED, ImageFile],
		7: [&"file_name", Kind.STRING, Count.ONE],
		9: [&"lifetime_seconds", Kind.DOUBLE, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The edits of which all that is set holds. At least one field must be.
##
## Errors: FAILED_PRECONDITION if the answer depends on when an edit was added, and compacting has discarded that.
class EditFilter extends TerraneMessage:
	## Of the batch that added them.
	var author: String:
		set(value):
			author = value
			has_author = true
	var has_author: bool
	var tag: String:
		set(value):
			tag = value
			has_tag = true
	var has_tag: bool
	## Those whose bounds touch it.
	var area: Box:
		set(value):
			area = value
			has_area = true
	var has_area: bool
	## Those added at or after the first time, and before the second. Milliseconds since 1970, UTC.
	var since_time: int:
		set(value):
			since_time = value
			has_since_time = true
	var has_since_time: bool
	var until_time: int:
		set(value):
			until_time = value
			has_until_time = true
	var has_until_time: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"author", Kind.STRING, Count.OPTIONAL],
		2: [&"tag", Kind.STRING, Count.OPTIONAL],
		3: [&"area", Kind.MESSAGE, Count.ONE, Box],
		4: [&"since_time", Kind.INT64, Count.OPTIONAL],
		5: [&"until_time", Kind.INT64, Count.OPTIONAL],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One part of a batch. Each sees what those before it did.
class EditOperation extends TerraneMessage:
	var add: EditContent
	var change: ChangeEdit
	## A disabled edit is kept, and does nothing.
	var disable: EditSelector
	var enable: EditSelector
	var move: MoveEdits
	var remove: EditSelector
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"add", Kind.MESSAGE, Count.OPTIONAL, EditContent],
		2: [&"change", Kind.MESSAGE, Count.OPTIONAL, ChangeEdit],
		3: [&"disable", Kind.MESSAGE, Count.OPTIONAL, EditSelector],
		4: [&"enable", Kind.MESSAGE, Count.OPTIONAL, EditSelector],
		5: [&"move", Kind.MESSAGE, Count.OPTIONAL, MoveEdits],
		6: [&"remove", Kind.MESSAGE, Count.OPTIONAL, EditSelector],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Some of a world's edits.
class EditSelector extends TerraneMessage:
	var id: int:
		set(value):
			id = value
			has_id = true
	var has_id: bool
	## All with this tag.
	var tag: String:
		set(value):
			tag = value
			has_tag = true
	var has_tag: bool
	var matching: EditFilter
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.UINT64, Count.OPTIONAL],
		2: [&"tag", Kind.STRING, Count.OPTIONAL],
		3: [&"matching", Kind.MESSAGE, Count.OPTIONAL, EditFilter],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Why one item of a batch failed.
class Failure extends TerraneMessage:
	## A gRPC status code, never OK.
	var code: int
	var message: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"code", Kind.INT32, Count.ONE],
		2: [&"message", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One species or one surface, at one place or over one area.
class ExplainQuery extends TerraneMessage:
	## Give one of these two names.
	var species: String
	var surface: String
	## Used if there is no area.
	var at: Point:
		set(value):
			at = value
			has_at = true
	var has_at: bool
	## With its west and north edges. For a surface, it must hold a sample.
	var area: Box:
		set(value):
			area = value
			has_area = true
	var has_area: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"species", Kind.STRING, Count.ONE],
		2: [&"surface", Kind.STRING, Count.ONE],
		3: [&"at", Kind.MESSAGE, Count.ONE, Point],
		4: [&"area", Kind.MESSAGE, Count.ONE, Box],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks why some species or surfaces are where they are.
class ExplainRequest extends TerraneMessage:
	## Empty means the default world.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var priority: Priority = Priority.UNSPECIFIED
	var queries: Array[ExplainQuery]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"priority", Kind.INT32, Count.ONE],
		4: [&"queries", Kind.MESSAGE, Count.REPEATED, ExplainQuery],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One answer for each query, in order.
class ExplainResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var explanations: Array[Explanation]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"explanations", Kind.MESSAGE, Count.REPEATED, Explanation],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## How an amount dwindles from rule to rule. For a species over an area the amounts count instances, or for one with
## [code]one_per_cell[/code] cells of ground. At a place they are the chance that one could stand there, and for a surface
## its share of the ground.
class Explanation extends TerraneMessage:
	## For a species over an area, how many its [code]density[/code] or [code]one_per_cell[/code] asks for. Otherwise 1.
	var asked: float
	## What the tiles hold, or for a species at a place what the last rule leaves.
	var got: float
	var rules: Array[RuleOutcome]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"asked", Kind.DOUBLE, Count.ONE],
		2: [&"got", Kind.DOUBLE, Count.ONE],
		3: [&"rules", Kind.MESSAGE, Count.REPEATED, RuleOutcome],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for a region in some engine's files.
class ExportRegionRequest extends TerraneMessage:
	## Empty means the default world.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	## "unity", "unreal", "godot", "gltf", "geotiff" or "detour". docs/export.md says what each holds.
	var format: String
	## In metres. Unset means World.bounds. A format may grow it to a size that its engine takes.
	var area: Box:
		set(value):
			area = value
			has_area = true
	var has_area: bool
	var lod: int
	## The rest are as in TileQuery. A format ignores those that it has no use for.
	var profile: String
	var season: Season = Season.UNSPECIFIED
	var max_error: float
	var agent: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"format", Kind.STRING, Count.ONE],
		4: [&"area", Kind.MESSAGE, Count.ONE, Box],
		5: [&"lod", Kind.INT32, Count.ONE],
		6: [&"profile", Kind.STRING, Count.ONE],
		7: [&"season", Kind.INT32, Count.ONE],
		8: [&"max_error", Kind.FLOAT, Count.ONE],
		9: [&"agent", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The next piece of a file. Each file's pieces come in a row.
class ExportRegionResponse extends TerraneMessage:
	var name: String
	var data: PackedByteArray
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"name", Kind.STRING, Count.ONE],
		2: [&"data", Kind.BYTES, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A line is cut at the tile's edges, and comes once for each stretch that lies in the tile. A bridge, platform, plot
## or field comes whole in every tile that it touches. A point is a [code]line[/code] of one, and comes in the tile that holds it.
## An outline runs anticlockwise from above, and ends on its first point.
class Feature extends TerraneMessage:
	## The same in every tile, at every LOD and in every revision. A string in JSON.
	var id: int
	var kind: FeatureKind = FeatureKind.UNSPECIFIED
	## That of its layer or settlement, or for a bridge that of its road. It may be empty.
	var name: String
	var width: float
	## x, y and z for each point of its centre line: on the ground of this LOD, a deck or a river's surface. A
	## platform has none.
	var line: PackedFloat32Array
	## For a bridge or platform: x, y and z for each of the four corners of the top of each slab, anticlockwise from
	## above. The top is the triangles 0, 1, 2 and 0, 2, 3.
	var slabs: PackedFloat32Array
	## Metres from a slab's top straight down to its underside.
	var thickness: float
	## For a bridge, a ford or a generated tunnel: the id of its road.
	var road: int
	## For a cave's mouths, passages and chambers: an id that they share, and whether the way to this one from a mouth
	## is made for walking.
	var cave: int
	var walkable: bool
	## For a generated road, "main", "track" or "street"; for a settlement, the name of its table; for a plot, its
	## building's species; and for a field, "pasture", "grain" or "tilled".
	var type: String
	## For a generated road that is no street: the ids of the settlements or junctions at its ends. They make a graph.
	var from: int
	var to: int
	## For a street, a plot or a field: the id of its settlement.
	var settlement: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.FIXED64, Count.ONE],
		2: [&"kind", Kind.INT32, Count.ONE],
		3: [&"name", Kind.STRING, Count.ONE],
		4: [&"width", Kind.FLOAT, Count.ONE],
		5: [&"line", Kind.FLOAT, Count.REPEATED],
		6: [&"slabs", Kind.FLOAT, Count.REPEATED],
		7: [&"thickness", Kind.FLOAT, Count.ONE],
		8: [&"road", Kind.FIXED64, Count.ONE],
		9: [&"cave", Kind.FIXED64, Count.ONE],
		10: [&"walkable", Kind.BOOL, Count.ONE],
		11: [&"type", Kind.STRING, Count.ONE],
		12: [&"from", Kind.FIXED64, Count.ONE],
		13: [&"to", Kind.FIXED64, Count.ONE],
		14: [&"settlement", Kind.FIXED64, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Roads, bridges, platforms, channels, drawn rivers, caves and the like. The rivers that erosion makes are in WaterPart.
class FeaturesPart extends TerraneMessage:
	var features: Array[Feature]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"features", Kind.MESSAGE, Count.REPEATED, Feature],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One kind of tile, with its options.
##
## Feeds of height, splat, water, mask, mesh, control, colour, features and volume tiles make up the ground, unless
## they have a [code]reach[/code]. The others are close feeds. Each of those is swapped by itself, so slow trees never hold up the
## ground.
class Feed extends TerraneMessage:
	## Unique among the feeds, and at most 64 bytes. By default the kind in lower case, such as "nav_geometry".
	var name: String
	## The kind and its options; [code]address[/code], [code]unless_key[/code] and [code]mesh.coarser[/code] are not used. A mesh's [code]max_error[/code] and
	## [code]skirt_depth[/code] are for LOD 0, and double with each LOD. Without a [code]skirt_depth[/code], meshes get one of 64 cells, which
	## closes the cracks between LODs.
	var query: TileQuery:
		set(value):
			query = value
			has_query = true
	var has_query: bool
	## How far from a viewer a close feed is loaded. By default Profile.tree_distance for vegetation, which stops at
	## World.max_vegetation_lod; Profile.cover_distance for cover; and 128 m for nav, nav geometry, collision and rays.
	## Cover and those four are always at LOD 0.
	var reach: float
	## Gives meshes no skirts, for a client that joins their edges itself.
	var without_skirts: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"name", Kind.STRING, Count.ONE],
		2: [&"query", Kind.MESSAGE, Count.ONE, TileQuery],
		3: [&"reach", Kind.DOUBLE, Count.ONE],
		4: [&"without_skirts", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for a path.
class FindPathRequest extends TerraneMessage:
	## Empty means the default world.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var priority: Priority = Priority.UNSPECIFIED
	## The name of one of World.agents. Empty means the first.
	var agent: String
	## Each end may move a few metres to get onto the navmesh.
	var from: Point:
		set(value):
			from = value
			has_from = true
	var has_from: bool
	var to: Point:
		set(value):
			to = value
			has_to = true
	var has_to: bool
	## The height of the agent's feet at each end, to pick one of several levels. Unset means the lowest that is
	## not underground.
	var from_y: float:
		set(value):
			from_y = value
			has_from_y = true
	var has_from_y: bool
	var to_y: float:
		set(value):
			to_y = value
			has_to_y = true
	var has_to_y: bool
	## If above 0, only about this many metres are found in detail, and the rest is the coarse [code]route[/code]. Ask again
	## from where the points end.
	var detail_distance: float
	## The most Detour tiles that the search may bake, up to Agent.max_path_tiles. 0 means 4,096, and eight more for
	## each tile's width between the ends.
	var max_tiles: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"priority", Kind.INT32, Count.ONE],
		4: [&"agent", Kind.STRING, Count.ONE],
		5: [&"from", Kind.MESSAGE, Count.ONE, Point],
		6: [&"to", Kind.MESSAGE, Count.ONE, Point],
		7: [&"from_y", Kind.DOUBLE, Count.OPTIONAL],
		8: [&"to_y", Kind.DOUBLE, Count.OPTIONAL],
		9: [&"detail_distance", Kind.DOUBLE, Count.ONE],
		10: [&"max_tiles", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A path, or as much of one as there is.
class FindPathResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	## Whether it reaches the goal. If not, it ends as near as it can.
	var complete: bool
	var outcome: PathOutcome = PathOutcome.UNSPECIFIED
	## Its ends and corners. Between them it is straight on the map, and follows the ground. There is also a point
	## wherever it steps onto, off or across a platform or a bridge.
	var points: Array[PathPoint]
	## With [code]detail_distance[/code], the way on from the last point to the goal. It is a guess, and not safe to walk.
	var route: Array[PathPoint]
	## Whether that route crosses what seems to bar the way, such as a sea or a deep river, for want of any other.
	var doubtful: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"complete", Kind.BOOL, Count.ONE],
		3: [&"outcome", Kind.INT32, Count.ONE],
		4: [&"points", Kind.MESSAGE, Count.REPEATED, PathPoint],
		5: [&"route", Kind.MESSAGE, Count.REPEATED, PathPoint],
		6: [&"doubtful", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for many paths.
class FindPathsRequest extends TerraneMessage:
	## These four are as in FindPathRequest.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var priority: Priority = Priority.UNSPECIFIED
	var agent: String
	var paths: Array[PathQuery]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"priority", Kind.INT32, Count.ONE],
		4: [&"agent", Kind.STRING, Count.ONE],
		5: [&"paths", Kind.MESSAGE, Count.REPEATED, PathQuery],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A path for each query, in order.
class FindPathsResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var paths: Array[Path]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"paths", Kind.MESSAGE, Count.REPEATED, Path],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One search. It finds what any of its three lists names, and every instance if all are empty.
class FindQuery extends TerraneMessage:
	## Names from World.species.
	var species: PackedStringArray
	var kinds: PackedInt64Array
	var features: PackedInt64Array
	## Distances are measured on the map from here. Unset means the middle of [code]area[/code], or else the origin.
	var near: Point:
		set(value):
			near = value
			has_near = true
	var has_near: bool
	## The greatest distance. 0 means all of [code]area[/code], or without one 32 tiles' width.
	var within: float
	## If set, only what lies in it or on its edge.
	var area: Box:
		set(value):
			area = value
			has_area = true
	var has_area: bool
	## How many at most. 0 means all, or 10 if there is neither [code]within[/code] nor [code]area[/code]. A request's counts may add up to
	## Limits.max_found, and the queries for all share what the others leave of that.
	var count: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"species", Kind.STRING, Count.REPEATED],
		2: [&"kinds", Kind.INT32, Count.REPEATED],
		3: [&"features", Kind.INT32, Count.REPEATED],
		4: [&"near", Kind.MESSAGE, Count.ONE, Point],
		5: [&"within", Kind.DOUBLE, Count.ONE],
		6: [&"area", Kind.MESSAGE, Count.ONE, Box],
		7: [&"count", Kind.UINT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for places to wander to.
class FindRandomPointsRequest extends TerraneMessage:
	## These four are as in FindPathRequest.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var priority: Priority = Priority.UNSPECIFIED
	var agent: String
	## It may move a few metres to get onto the navmesh.
	var from: PathEnd:
		set(value):
			from = value
			has_from = true
	var has_from: bool
	## The radius of a circle around [code]from[/code], in metres: above 0, and at most 32 times NavMeshParams.tile_width.
	var within: float
	## From 1 to 4,096.
	var count: int
	## The same seed gives the same points.
	var seed: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"priority", Kind.INT32, Count.ONE],
		4: [&"agent", Kind.STRING, Count.ONE],
		5: [&"from", Kind.MESSAGE, Count.ONE, PathEnd],
		6: [&"within", Kind.DOUBLE, Count.ONE],
		7: [&"count", Kind.INT32, Count.ONE],
		8: [&"seed", Kind.UINT64, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## As many points as were asked for, or none if there is no walkable ground near the start.
class FindRandomPointsResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var points: Array[PathPoint]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"points", Kind.MESSAGE, Count.REPEATED, PathPoint],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks where some things are.
class FindRequest extends TerraneMessage:
	## Empty means the default world.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var priority: Priority = Priority.UNSPECIFIED
	var queries: Array[FindQuery]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"priority", Kind.INT32, Count.ONE],
		4: [&"queries", Kind.MESSAGE, Count.REPEATED, FindQuery],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One answer for each query, in order.
class FindResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var results: Array[FindResult]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"results", Kind.MESSAGE, Count.REPEATED, FindResult],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## What one search found.
class FindResult extends TerraneMessage:
	## Nearest first, and then by id.
	var found: Array[Found]
	## The query was for all, and there are more than Limits.max_found leaves room for. These are the nearest.
	var truncated: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"found", Kind.MESSAGE, Count.REPEATED, Found],
		2: [&"truncated", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for sites.
class FindSitesRequest extends TerraneMessage:
	## Empty means the default world.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var priority: Priority = Priority.UNSPECIFIED
	## One of World.masks, or a table of conditions as a recipe writes it, of at most 4,096 bytes:
	##   { slope = [lb]0, 8[rb], water_depth = [lb]0, 0[rb], water_distance = [lb]5, 100[rb] }
	var mask: String
	## The middle of the circle.
	var near: Point:
		set(value):
			near = value
			has_near = true
	var has_near: bool
	## Its radius in metres: above 0, and at most 65,536 times Grid.cell_size.
	var within: float
	## From 1 to 1,024.
	var count: int
	## No two sites are fewer metres apart.
	var spacing: float
	## The least value of the mask that will do, up to 1. 0 means 0.5.
	var least_score: float
	## Of places that are equally good, 0 takes the nearest. Any other seed takes them in a random order of its own.
	var seed: int
	## If set, each site is on the agent's navmesh, and has a way to it from here. At most Agent.max_path_distance
	## from [code]near[/code].
	var reachable_from: PathEnd:
		set(value):
			reachable_from = value
			has_reachable_from = true
	var has_reachable_from: bool
	## The name of one of World.agents. Empty means the first.
	var agent: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"priority", Kind.INT32, Count.ONE],
		4: [&"mask", Kind.STRING, Count.ONE],
		5: [&"near", Kind.MESSAGE, Count.ONE, Point],
		6: [&"within", Kind.DOUBLE, Count.ONE],
		7: [&"count", Kind.INT32, Count.ONE],
		8: [&"spacing", Kind.DOUBLE, Count.ONE],
		9: [&"least_score", Kind.FLOAT, Count.ONE],
		10: [&"seed", Kind.UINT64, Count.ONE],
		11: [&"reachable_from", Kind.MESSAGE, Count.ONE, PathEnd],
		12: [&"agent", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Up to [code]count[/code] sites, best first.
class FindSitesResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var sites: Array[Site]
	## There are fewer than [code]count[/code], and some places were passed over because checking them was too much work.
	var limit_reached: bool
	## There is no walkable ground near [code]reachable_from[/code], and so there are no sites.
	var start_blocked: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"sites", Kind.MESSAGE, Count.REPEATED, Site],
		3: [&"limit_reached", Kind.BOOL, Count.ONE],
		4: [&"start_blocked", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks where an agent can stand.
class FindWalkableRequest extends TerraneMessage:
	## These four are as in FindPathRequest.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var priority: Priority = Priority.UNSPECIFIED
	var agent: String
	## With a height, distance is measured in all three dimensions, and otherwise on the map.
	var places: Array[PathEnd]
	## How many metres away to look: at most eight times NavMeshParams.tile_width. 0 means one tile's width.
	var within: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"priority", Kind.INT32, Count.ONE],
		4: [&"agent", Kind.STRING, Count.ONE],
		5: [&"places", Kind.MESSAGE, Count.REPEATED, PathEnd],
		6: [&"within", Kind.DOUBLE, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## An answer for each place, in order.
class FindWalkableResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var places: Array[Walkable]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"places", Kind.MESSAGE, Count.REPEATED, Walkable],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## An instance or a feature, in world metres.
class Found extends TerraneMessage:
	var id: int
	## For an instance: an index into World.species.
	var species: int:
		set(value):
			species = value
			has_species = true
	var has_species: bool
	## For a feature.
	var feature: FeatureKind = FeatureKind.UNSPECIFIED
	## That of its species, or the feature's own, which may be empty.
	var name: String
	## For a feature, the nearest point of its centre line or of a platform's top.
	var x: float
	var y: float
	var z: float
	var distance: float
	## For an instance, as in Instance.
	var yaw: float
	var scale: float
	var tilt_x: float
	var tilt_z: float
	var variant: int
	var tint: float
	## For a settlement: the name of its table in the recipe.
	var type: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.FIXED64, Count.ONE],
		2: [&"species", Kind.INT32, Count.OPTIONAL],
		3: [&"feature", Kind.INT32, Count.ONE],
		4: [&"name", Kind.STRING, Count.ONE],
		5: [&"x", Kind.DOUBLE, Count.ONE],
		6: [&"y", Kind.DOUBLE, Count.ONE],
		7: [&"z", Kind.DOUBLE, Count.ONE],
		8: [&"distance", Kind.DOUBLE, Count.ONE],
		9: [&"yaw", Kind.FLOAT, Count.ONE],
		10: [&"scale", Kind.FLOAT, Count.ONE],
		11: [&"tilt_x", Kind.FLOAT, Count.ONE],
		12: [&"tilt_z", Kind.FLOAT, Count.ONE],
		13: [&"variant", Kind.UINT32, Count.ONE],
		14: [&"tint", Kind.FLOAT, Count.ONE],
		15: [&"type", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Ground and solid shapes, for physics or for baking a navmesh. The triangles of volumes, platforms and bridge decks
## follow those of the ground, and face outwards.
class GeometryPart extends TerraneMessage:
	var positions: PackedFloat32Array
	var indices: PackedInt64Array
	## In nav geometry, one byte a triangle: an index into Agent.areas, or 255 where the ground is too steep, under
	## deep water or barred to the agent.
	var areas: PackedByteArray
	var obstacles := ObstacleTable.new()
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"positions", Kind.FLOAT, Count.REPEATED],
		2: [&"indices", Kind.UINT32, Count.REPEATED],
		3: [&"areas", Kind.BYTES, Count.ONE],
		4: [&"obstacles", Kind.TABLE, Count.REPEATED],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks about the caller.
class GetCallerRequest extends TerraneMessage:
	## The world that [code]rights[/code] is about. Empty means the default one.
	var world: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## What the caller may do.
class GetCallerResponse extends TerraneMessage:
	## False on a server that lets everybody do everything.
	var tokens_required: bool
	## Unset if the caller sent none.
	var token: Token:
		set(value):
			token = value
			has_token = true
	var has_token: bool
	## To the world that was asked about, counting public worlds.
	var rights: Rights = Rights.UNSPECIFIED
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"tokens_required", Kind.BOOL, Count.ONE],
		2: [&"token", Kind.MESSAGE, Count.ONE, Token],
		3: [&"rights", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks about one place and time.
class GetEnvironmentRequest extends TerraneMessage:
	## Empty means the default world.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var priority: Priority = Priority.UNSPECIFIED
	var point: Point:
		set(value):
			point = value
			has_point = true
	var has_point: bool
	## The viewer's height above the datum. Unset means on the ground, or on the water.
	var height: float:
		set(value):
			height = value
			has_height = true
	var has_height: bool
	## World time in days. Day 0 is the first of spring, and noon is at 0.5. A game picks its own pace.
	var time: float
	## If set, replaces the time of day and keeps the day.
	var preset: TimePreset = TimePreset.UNSPECIFIED
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"priority", Kind.INT32, Count.ONE],
		4: [&"point", Kind.MESSAGE, Count.ONE, Point],
		5: [&"height", Kind.FLOAT, Count.OPTIONAL],
		6: [&"time", Kind.DOUBLE, Count.ONE],
		7: [&"preset", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One place and time.
class GetEnvironmentResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	## With the preset applied.
	var time: float
	## A unit vector towards the sun. Its y is negative at night.
	var sun_direction: Vector:
		set(value):
			sun_direction = value
			has_sun_direction = true
	var has_sun_direction: bool
	## Dimmed by cloud, and black at night.
	var sun_color: Light:
		set(value):
			sun_color = value
			has_sun_color = true
	var has_sun_color: bool
	var ambient: Light:
		set(value):
			ambient = value
			has_ambient = true
	var has_ambient: bool
	var sky_zenith: Light:
		set(value):
			sky_zenith = value
			has_sky_zenith = true
	var has_sky_zenith: bool
	var sky_horizon: Light:
		set(value):
			sky_horizon = value
			has_sky_horizon = true
	var has_sky_horizon: bool
	var fog_color: Light:
		set(value):
			fog_color = value
			has_fog_color = true
	var has_fog_color: bool
	## Extinction per metre at the viewer's height: a thing d metres off keeps exp(-fog_density * d) of its contrast.
	var fog_density: float
	## The fog's density halves with each climb of this many metres.
	var fog_halving: float
	## Metres a second, the way that the air moves.
	var wind: Vector:
		set(value):
			wind = value
			has_wind = true
	var has_wind: bool
	## The share of the sky that is covered.
	var cloud: float
	## Each from 0 to 1, a downpour or a blizzard.
	var rain: float
	var snow: float
	## Degrees Celsius, now and at the viewer's height.
	var temperature: float
	var season: Season = Season.UNSPECIFIED
	## How far the year has gone, from 0 to 1.
	var year_share: float
	## Snow lies above this height, here and in this season.
	var snow_line: float
	## What the season makes of each Species.color and Cover.color, in the order of World's lists.
	var species_colors: Array[Srgb]
	var cover_colors: Array[Srgb]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"time", Kind.DOUBLE, Count.ONE],
		3: [&"sun_direction", Kind.MESSAGE, Count.ONE, Vector],
		4: [&"sun_color", Kind.MESSAGE, Count.ONE, Light],
		5: [&"ambient", Kind.MESSAGE, Count.ONE, Light],
		6: [&"sky_zenith", Kind.MESSAGE, Count.ONE, Light],
		7: [&"sky_horizon", Kind.MESSAGE, Count.ONE, Light],
		8: [&"fog_color", Kind.MESSAGE, Count.ONE, Light],
		9: [&"fog_density", Kind.FLOAT, Count.ONE],
		10: [&"fog_halving", Kind.FLOAT, Count.ONE],
		11: [&"wind", Kind.MESSAGE, Count.ONE, Vector],
		12: [&"cloud", Kind.FLOAT, Count.ONE],
		13: [&"rain", Kind.FLOAT, Count.ONE],
		14: [&"snow", Kind.FLOAT, Count.ONE],
		15: [&"temperature", Kind.FLOAT, Count.ONE],
		16: [&"season", Kind.INT32, Count.ONE],
		17: [&"year_share", Kind.FLOAT, Count.ONE],
		18: [&"snow_line", Kind.FLOAT, Count.ONE],
		19: [&"species_colors", Kind.MESSAGE, Count.REPEATED, Srgb],
		20: [&"cover_colors", Kind.MESSAGE, Count.REPEATED, Srgb],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for an image.
class GetImageRequest extends TerraneMessage:
	## Empty means the default world.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	## As the recipe names it.
	var path: String
	## The hash of a copy that the caller holds. If the image still has it, the only reply has no data.
	var unless_sha256: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"path", Kind.STRING, Count.ONE],
		4: [&"unless_sha256", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The next piece of an image.
class GetImageResponse extends TerraneMessage:
	var sha256: String
	var data: PackedByteArray
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"sha256", Kind.STRING, Count.ONE],
		2: [&"data", Kind.BYTES, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for many tiles.
class GetTilesRequest extends TerraneMessage:
	## Empty means the default world.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var encoding: Encoding = Encoding.UNSPECIFIED
	var priority: Priority = Priority.UNSPECIFIED
	## Make and cache the tiles, but send only a header for each. This is how to bake a region.
	var headers_only: bool
	var tiles: Array[TileQuery]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"encoding", Kind.INT32, Count.ONE],
		4: [&"priority", Kind.INT32, Count.ONE],
		5: [&"headers_only", Kind.BOOL, Count.ONE],
		10: [&"tiles", Kind.MESSAGE, Count.REPEATED, TileQuery],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One part of one tile, or its error.
class GetTilesResponse extends TerraneMessage:
	## With an error, it has only the kind, address and revision.
	var header: TileHeader:
		set(value):
			header = value
			has_header = true
	var has_header: bool
	## The tile's place in GetTilesRequest.tiles.
	var index: int
	var error: Failure
	var height: HeightPart
	var splat: SplatPart
	var vegetation: VegetationPart
	var water: WaterPart
	var mask: MaskPart
	var nav: NavPart
	var mesh: MeshPart
	var collision: GeometryPart
	var nav_geometry: GeometryPart
	var cover: MaskPart
	var control: ImagePart
	var color: ImagePart
	var features: FeaturesPart
	var rays: RaysPart
	var volume: VolumePart
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"header", Kind.MESSAGE, Count.ONE, TileHeader],
		2: [&"index", Kind.INT32, Count.ONE],
		3: [&"error", Kind.MESSAGE, Count.OPTIONAL, Failure],
		4: [&"height", Kind.MESSAGE, Count.OPTIONAL, HeightPart],
		5: [&"splat", Kind.MESSAGE, Count.OPTIONAL, SplatPart],
		6: [&"vegetation", Kind.MESSAGE, Count.OPTIONAL, VegetationPart],
		7: [&"water", Kind.MESSAGE, Count.OPTIONAL, WaterPart],
		8: [&"mask", Kind.MESSAGE, Count.OPTIONAL, MaskPart],
		9: [&"nav", Kind.MESSAGE, Count.OPTIONAL, NavPart],
		10: [&"mesh", Kind.MESSAGE, Count.OPTIONAL, MeshPart],
		11: [&"collision", Kind.MESSAGE, Count.OPTIONAL, GeometryPart],
		12: [&"nav_geometry", Kind.MESSAGE, Count.OPTIONAL, GeometryPart],
		13: [&"cover", Kind.MESSAGE, Count.OPTIONAL, MaskPart],
		14: [&"control", Kind.MESSAGE, Count.OPTIONAL, ImagePart],
		15: [&"color", Kind.MESSAGE, Count.OPTIONAL, ImagePart],
		16: [&"features", Kind.MESSAGE, Count.OPTIONAL, FeaturesPart],
		17: [&"rays", Kind.MESSAGE, Count.OPTIONAL, RaysPart],
		18: [&"volume", Kind.MESSAGE, Count.OPTIONAL, VolumePart],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for one world.
class GetWorldRequest extends TerraneMessage:
	## Empty means the default world.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One world.
class GetWorldResponse extends TerraneMessage:
	var world: World:
		set(value):
			world = value
			has_world = true
	var has_world: bool
	var limits: Limits:
		set(value):
			limits = value
			has_limits = true
	var has_limits: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.MESSAGE, Count.ONE, World],
		2: [&"limits", Kind.MESSAGE, Count.ONE, Limits],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The colour at one height.
class GradientStop extends TerraneMessage:
	var height: float
	var color: Srgb:
		set(value):
			color = value
			has_color = true
	var has_color: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"height", Kind.FLOAT, Count.ONE],
		2: [&"color", Kind.MESSAGE, Count.ONE, Srgb],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Rights to one world. Admin rights also cover every world named WORLD~..., as its previews are by default.
class Grant extends TerraneMessage:
	## It need not exist yet. "*" means every world.
	var world: String
	var rights: Rights = Rights.UNSPECIFIED
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"rights", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## How a world is cut into tiles.
class Grid extends TerraneMessage:
	## Along a tile's edge: a power of two from 32 to 1024.
	var cells: int
	## Metres between samples at LOD 0.
	var cell_size: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"cells", Kind.INT32, Count.ONE],
		2: [&"cell_size", Kind.DOUBLE, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The ground. Between samples it is made of triangles, each cell split from south-west to north-east.
class HeightPart extends TerraneMessage:
	var rows: Rows:
		set(value):
			rows = value
			has_rows = true
	var has_rows: bool
	## Multiples of 1/1024 m, within 16,384 m of 0.
	var heights: PackedFloat32Array
	var packed_heights: PackedByteArray
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"rows", Kind.MESSAGE, Count.ONE, Rows],
		2: [&"heights", Kind.FLOAT, Count.REPEATED],
		3: [&"packed_heights", Kind.BYTES, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Heights from an editor's brush, on a grid of its own. Between its points they are interpolated.
class HeightPatch extends TerraneMessage:
	## Where the first, north-west point lies.
	var corner: Point:
		set(value):
			corner = value
			has_corner = true
	var has_corner: bool
	## Metres between points. 0 means the world's cell size.
	var spacing: float
	## Points in a row. There are at least 2 rows of 2, and at most 500,000 points.
	var columns: int
	## Metres, row by row from the north.
	var heights: PackedFloat32Array
	## From 0 to 1: how fully each height applies. Empty means 1 for all.
	var weights: PackedFloat32Array
	var blend: PatchBlend = PatchBlend.UNSPECIFIED
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"corner", Kind.MESSAGE, Count.ONE, Point],
		2: [&"spacing", Kind.DOUBLE, Count.ONE],
		3: [&"columns", Kind.INT32, Count.ONE],
		4: [&"heights", Kind.FLOAT, Count.REPEATED],
		5: [&"weights", Kind.FLOAT, Count.REPEATED],
		6: [&"blend", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A tile from an earlier call, as its ViewTile described it.
class HeldTile extends TerraneMessage:
	var id: int
	var feed: String
	var address: TileAddress:
		set(value):
			address = value
			has_address = true
	var has_address: bool
	var key: String
	var bytes: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.UINT32, Count.ONE],
		2: [&"feed", Kind.STRING, Count.ONE],
		3: [&"address", Kind.MESSAGE, Count.ONE, TileAddress],
		4: [&"key", Kind.STRING, Count.ONE],
		5: [&"bytes", Kind.UINT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A file that a recipe or an edit names. What arrives over the network can name no other.
class ImageFile extends TerraneMessage:
	## As it is written in the TOML, with forward slashes.
	var path: String
	var sha256: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"path", Kind.STRING, Count.ONE],
		2: [&"sha256", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A control map or a colour map.
class ImagePart extends TerraneMessage:
	var rows: Rows:
		set(value):
			rows = value
			has_rows = true
	var has_rows: bool
	## Four bytes a sample: red, green, blue and alpha.
	var pixels: PackedByteArray
	var packed_pixels: PackedByteArray
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"rows", Kind.MESSAGE, Count.ONE, Rows],
		2: [&"pixels", Kind.BYTES, Count.ONE],
		3: [&"packed_pixels", Kind.BYTES, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One tree, rock or building.
class Instance extends TerraneMessage:
	## The same at every LOD and in every revision. A string in JSON.
	var id: int
	## An index into World.species.
	var species: int
	var x: float
	## On the LOD 0 ground, unless it is [code]raised[/code].
	var y: float
	var z: float
	## Clockwise from above, 0 to 360.
	var yaw: float
	var scale: float
	## The east and south parts of its unit up vector. Turn it by [code]yaw[/code] first, and then lean it.
	var tilt_x: float
	var tilt_z: float
	## Which of the species' models to use: below Species.variants.
	var variant: int
	## Its colour, from 0 for Species.color to 1 for Species.tint.
	var tint: float
	## Whether it has a height of its own, as in a cave. Do not move such a one onto the heightfield.
	var raised: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.FIXED64, Count.ONE],
		2: [&"species", Kind.UINT32, Count.ONE],
		3: [&"x", Kind.FLOAT, Count.ONE],
		4: [&"y", Kind.FLOAT, Count.ONE],
		5: [&"z", Kind.FLOAT, Count.ONE],
		6: [&"yaw", Kind.FLOAT, Count.ONE],
		7: [&"scale", Kind.FLOAT, Count.ONE],
		8: [&"tilt_x", Kind.FLOAT, Count.ONE],
		9: [&"tilt_z", Kind.FLOAT, Count.ONE],
		10: [&"variant", Kind.UINT32, Count.ONE],
		11: [&"tint", Kind.FLOAT, Count.ONE],
		12: [&"raised", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Linear RGB, where 1 is about the noon sun.
class Light extends TerraneMessage:
	var red: float
	var green: float
	var blue: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"red", Kind.FLOAT, Count.ONE],
		2: [&"green", Kind.FLOAT, Count.ONE],
		3: [&"blue", Kind.FLOAT, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## What this server accepts and promises.
class Limits extends TerraneMessage:
	var max_lod: int
	## A world reaches this many LOD 0 cells from the origin, each way.
	var world_span_cells: int
	## In one GetTiles call.
	var max_tiles_per_request: int
	## Of one request message.
	var max_request_bytes: int
	## No message that carries a tile is larger.
	var max_part_bytes: int
	## How far the server works ahead of a reader on one call, unless a single tile is larger.
	var max_stream_bytes: int
	## In one Probe call.
	var max_probe_points: int
	## The next three are for each client, and 0 means no limit. Calls and stream messages in a second.
	var client_rate: int
	## Calls that are open at once.
	var client_calls: int
	## StreamView and UploadFile calls that are open at once.
	var client_streams: int
	## In one CastRays call, and the length of each on the map in LOD 0 cells.
	var max_rays: int
	var max_ray_cells: int
	## In one Find call: its queries, and what they find together.
	var max_find_queries: int
	var max_found: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"max_lod", Kind.INT32, Count.ONE],
		2: [&"world_span_cells", Kind.INT64, Count.ONE],
		3: [&"max_tiles_per_request", Kind.INT32, Count.ONE],
		4: [&"max_request_bytes", Kind.INT32, Count.ONE],
		5: [&"max_part_bytes", Kind.INT32, Count.ONE],
		6: [&"max_stream_bytes", Kind.INT32, Count.ONE],
		7: [&"max_probe_points", Kind.INT32, Count.ONE],
		8: [&"client_rate", Kind.INT32, Count.ONE],
		9: [&"client_calls", Kind.INT32, Count.ONE],
		10: [&"client_streams", Kind.INT32, Count.ONE],
		11: [&"max_rays", Kind.INT32, Count.ONE],
		12: [&"max_ray_cells", Kind.INT32, Count.ONE],
		13: [&"max_find_queries", Kind.INT32, Count.ONE],
		14: [&"max_found", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for edits. Each filter that is set must hold.
class ListEditsRequest extends TerraneMessage:
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var author: String:
		set(value):
			author = value
			has_author = true
	var has_author: bool
	var tag: String:
		set(value):
			tag = value
			has_tag = true
	var has_tag: bool
	## Those whose bounds touch it.
	var area: Box:
		set(value):
			area = value
			has_area = true
	var has_area: bool
	var ids: PackedInt64Array
	## Also sends the points of each HeightPatch.
	var with_patches: bool
	## As in EditFilter.
	var since_time: int:
		set(value):
			since_time = value
			has_since_time = true
	var has_since_time: bool
	var until_time: int:
		set(value):
			until_time = value
			has_until_time = true
	var has_until_time: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"author", Kind.STRING, Count.OPTIONAL],
		4: [&"tag", Kind.STRING, Count.OPTIONAL],
		5: [&"area", Kind.MESSAGE, Count.ONE, Box],
		6: [&"ids", Kind.UINT64, Count.REPEATED],
		7: [&"with_patches", Kind.BOOL, Count.ONE],
		8: [&"since_time", Kind.INT64, Count.OPTIONAL],
		9: [&"until_time", Kind.INT64, Count.OPTIONAL],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The next edits. There is always at least one message.
class ListEditsResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var edits: Array[Edit]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"edits", Kind.MESSAGE, Count.REPEATED, Edit],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for a world's history.
class ListRevisionsRequest extends TerraneMessage:
	var world: String
	## Only revisions with a higher number.
	var after: int
	## If not 0, only this many of the newest.
	var limit: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"after", Kind.UINT64, Count.ONE],
		3: [&"limit", Kind.UINT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The next revisions. There is always at least one message.
class ListRevisionsResponse extends TerraneMessage:
	var revisions: Array[RevisionInfo]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revisions", Kind.MESSAGE, Count.REPEATED, RevisionInfo],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for tokens.
class ListTokensRequest extends TerraneMessage:
	const _LAYOUT: Dictionary[int, Array] = {
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The next tokens, in the order of their ids.
class ListTokensResponse extends TerraneMessage:
	var tokens: Array[Token]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"tokens", Kind.MESSAGE, Count.REPEATED, Token],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks for a page of worlds, or with neither field, for all of them at once.
class ListWorldsRequest extends TerraneMessage:
	## The most worlds on this page. Whatever it is, a page ends at about 1 MB. 0 with a token means no other limit.
	var page_size: int
	## The last reply's [code]next_page_token[/code], or empty for the first page.
	var page_token: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"page_size", Kind.UINT32, Count.ONE],
		2: [&"page_token", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A page of worlds.
class ListWorldsResponse extends TerraneMessage:
	var worlds: Array[World]
	## Empty on the last page.
	var next_page_token: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"worlds", Kind.MESSAGE, Count.REPEATED, World],
		2: [&"next_page_token", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The values of a named mask, or the density of a cover.
class MaskPart extends TerraneMessage:
	var rows: Rows:
		set(value):
			rows = value
			has_rows = true
	var has_rows: bool
	## One byte a sample, from 0 outside to 255 inside.
	var values: PackedByteArray
	var packed_values: PackedByteArray
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"rows", Kind.MESSAGE, Count.ONE, Rows],
		2: [&"values", Kind.BYTES, Count.ONE],
		3: [&"packed_values", Kind.BYTES, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## How to build a mesh. Unset gives the full grid, coloured by its surfaces.
class MeshOptions extends TerraneMessage:
	## Leave out vertices as long as the mesh stays within this many metres of every sample, measured vertically.
	## Those on the border and around holes are kept.
	var max_error: float
	var coarser: CoarserNeighbors:
		set(value):
			coarser = value
			has_coarser = true
	var has_coarser: bool
	## Hang a wall this many metres deep from the border, to hide any gap.
	var skirt_depth: float
	var colors: MeshColors = MeshColors.UNSPECIFIED
	## For MESH_COLORS_HEIGHT: up to 64 stops, rising. Empty gives the usual map colours.
	var gradient: Array[GradientStop]
	## Also gives the platforms and bridge decks in the tile, as grey slabs.
	var slabs: bool
	var volumes: MeshVolumes = MeshVolumes.UNSPECIFIED
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"max_error", Kind.FLOAT, Count.ONE],
		2: [&"coarser", Kind.MESSAGE, Count.ONE, CoarserNeighbors],
		3: [&"skirt_depth", Kind.FLOAT, Count.ONE],
		4: [&"colors", Kind.INT32, Count.ONE],
		5: [&"gradient", Kind.MESSAGE, Count.REPEATED, GradientStop],
		6: [&"slabs", Kind.BOOL, Count.ONE],
		7: [&"volumes", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Ground for drawing, ordered for the GPU's vertex cache.
class MeshPart extends TerraneMessage:
	var positions: PackedFloat32Array
	## Unit vectors, the same on both sides of a border.
	var normals: PackedFloat32Array
	## From (0, 0) at the tile's north-west corner to (1, 1) at its south-east.
	var uvs: PackedFloat32Array
	## Four bytes a vertex: sRGB red, green and blue, and 255.
	var colors: PackedByteArray
	var indices: PackedInt64Array
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"positions", Kind.FLOAT, Count.REPEATED],
		2: [&"normals", Kind.FLOAT, Count.REPEATED],
		3: [&"uvs", Kind.FLOAT, Count.REPEATED],
		4: [&"colors", Kind.BYTES, Count.ONE],
		5: [&"indices", Kind.UINT32, Count.REPEATED],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Moves edits in the order, keeping their own.
class MoveEdits extends TerraneMessage:
	var edits: EditSelector:
		set(value):
			edits = value
			has_edits = true
	var has_edits: bool
	## The id of the edit that they are to apply just before. 0 means after all the others.
	var before: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"edits", Kind.MESSAGE, Count.ONE, EditSelector],
		2: [&"before", Kind.UINT64, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A kind of ground, as one agent finds it.
class NavArea extends TerraneMessage:
	var name: String
	## Per metre walked, for dtQueryFilter::setAreaCost. Infinite where the agent cannot go. None is under 1, as
	## Detour's search assumes: if the recipe has a lower one, all are divided by it.
	var cost: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"name", Kind.STRING, Count.ONE],
		2: [&"cost", Kind.FLOAT, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## What to give dtNavMesh::init for an agent's tiles. Its [code]orig[/code] is always (0, 0, 0).
class NavMeshParams extends TerraneMessage:
	## Both tileWidth and tileHeight.
	var tile_width: float
	## maxTiles.
	var max_tiles: int
	## maxPolys.
	var max_polygons: int
	## Detour tiles along the edge of one world tile.
	var split: int
	## The size of the dtPolyRef that tiles are laid out for. Check it against your own: a Detour built with
	## DT_POLYREF64 misreads them, and their headers do not show it.
	var reference_bits: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"tile_width", Kind.DOUBLE, Count.ONE],
		2: [&"max_tiles", Kind.INT32, Count.ONE],
		3: [&"max_polygons", Kind.INT32, Count.ONE],
		4: [&"split", Kind.INT32, Count.ONE],
		5: [&"reference_bits", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The LOD 0 tile whose north-west corner is (0, 0) in Detour's coordinates. Detour works in 32-bit floats, so
## choose one near the players, and the same for all the tiles of one dtNavMesh. Heights are never shifted.
class NavOrigin extends TerraneMessage:
	var x: int
	var z: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"x", Kind.SINT64, Count.ONE],
		2: [&"z", Kind.SINT64, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The navmesh of a LOD 0 tile, as Detour tiles placed against the request's origin. Those with no walkable
## ground are left out.
class NavPart extends TerraneMessage:
	## Each is ready for dtNavMesh::addTile, unless [code]continues[/code] says that it is cut.
	var detour_tiles: Array[PackedByteArray]
	var packed_detour_tiles: Array[PackedByteArray]
	## The last Detour tile here is too large for one part, and the first of the next part is more of it.
	var continues: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"detour_tiles", Kind.BYTES, Count.REPEATED],
		2: [&"packed_detour_tiles", Kind.BYTES, Count.REPEATED],
		3: [&"continues", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## An upright solid: a trunk, a rock or a building.
class Obstacle extends TerraneMessage:
	var shape: ObstacleShape = ObstacleShape.UNSPECIFIED
	## Of the instance that it stands for.
	var id: int
	## The middle of its base.
	var x: float
	var y: float
	var z: float
	## Half its extents before it is turned. For a cylinder, both are the radius.
	var half_x: float
	var half_z: float
	var height: float
	## Clockwise from above.
	var yaw: float
	## Whether it has a height of its own, with open air below. If not, it stands on the ground: extend it downwards.
	var raised: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"shape", Kind.INT32, Count.ONE],
		2: [&"id", Kind.FIXED64, Count.ONE],
		3: [&"x", Kind.FLOAT, Count.ONE],
		4: [&"y", Kind.FLOAT, Count.ONE],
		5: [&"z", Kind.FLOAT, Count.ONE],
		6: [&"half_x", Kind.FLOAT, Count.ONE],
		7: [&"half_z", Kind.FLOAT, Count.ONE],
		8: [&"height", Kind.FLOAT, Count.ONE],
		9: [&"yaw", Kind.FLOAT, Count.ONE],
		10: [&"raised", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## FindPathResponse explains the fields.
class Path extends TerraneMessage:
	var outcome: PathOutcome = PathOutcome.UNSPECIFIED
	var points: Array[PathPoint]
	var route: Array[PathPoint]
	var doubtful: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"outcome", Kind.INT32, Count.ONE],
		2: [&"points", Kind.MESSAGE, Count.REPEATED, PathPoint],
		3: [&"route", Kind.MESSAGE, Count.REPEATED, PathPoint],
		4: [&"doubtful", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Where an agent stands, in world metres.
class PathEnd extends TerraneMessage:
	var x: float
	## The height of its feet, to pick one of several levels. Unset means the lowest that is
	## not underground.
	var y: float:
		set(value):
			y = value
			has_y = true
	var has_y: bool
	var z: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"x", Kind.DOUBLE, Count.ONE],
		2: [&"y", Kind.DOUBLE, Count.OPTIONAL],
		3: [&"z", Kind.DOUBLE, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A place on the navmesh, in world metres.
class PathPoint extends TerraneMessage:
	var x: float
	var y: float
	var z: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"x", Kind.DOUBLE, Count.ONE],
		2: [&"y", Kind.DOUBLE, Count.ONE],
		3: [&"z", Kind.DOUBLE, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One path of a batch. FindPathRequest explains the fields.
class PathQuery extends TerraneMessage:
	var from: PathEnd:
		set(value):
			from = value
			has_from = true
	var has_from: bool
	var to: PathEnd:
		set(value):
			to = value
			has_to = true
	var has_to: bool
	var detail_distance: float
	var max_tiles: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"from", Kind.MESSAGE, Count.ONE, PathEnd],
		2: [&"to", Kind.MESSAGE, Count.ONE, PathEnd],
		3: [&"detail_distance", Kind.DOUBLE, Count.ONE],
		4: [&"max_tiles", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Stands one instance on the ground, or at a height.
class PlaceInstance extends TerraneMessage:
	## The name of one of the world's species.
	var species: String
	var at: Point:
		set(value):
			at = value
			has_at = true
	var has_at: bool
	## Clockwise from above.
	var yaw: float
	## 0 means 1.
	var scale: float
	var variant: int
	var tint: float
	## The height of its foot, as in a cave or on a platform. Unset, it stands on the ground.
	var y: float:
		set(value):
			y = value
			has_y = true
	var has_y: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"species", Kind.STRING, Count.ONE],
		2: [&"at", Kind.MESSAGE, Count.ONE, Point],
		3: [&"yaw", Kind.FLOAT, Count.ONE],
		4: [&"scale", Kind.FLOAT, Count.ONE],
		5: [&"variant", Kind.UINT32, Count.ONE],
		6: [&"tint", Kind.FLOAT, Count.ONE],
		7: [&"y", Kind.FLOAT, Count.OPTIONAL],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A solid slab that agents walk on and under: a floor, a ramp or a bridge.
class Platform extends TerraneMessage:
	var center: Point:
		set(value):
			center = value
			has_center = true
	var has_center: bool
	## Its extents on the map before it is turned, up to 1,024 m.
	var size_x: float
	var size_z: float
	## The height of its upper face at [code]center[/code]. Required.
	var top: float:
		set(value):
			top = value
			has_top = true
	var has_top: bool
	## From the upper face straight down. 0 means 0.3 m.
	var thickness: float
	## Clockwise from above.
	var yaw: float
	## Degrees by which it rises along its own x axis, which points east before it is turned.
	var slope: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"center", Kind.MESSAGE, Count.ONE, Point],
		2: [&"size_x", Kind.FLOAT, Count.ONE],
		3: [&"size_z", Kind.FLOAT, Count.ONE],
		4: [&"top", Kind.FLOAT, Count.OPTIONAL],
		5: [&"thickness", Kind.FLOAT, Count.ONE],
		6: [&"yaw", Kind.FLOAT, Count.ONE],
		7: [&"slope", Kind.FLOAT, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A place on the map, in world metres.
class Point extends TerraneMessage:
	var x: float
	var z: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"x", Kind.DOUBLE, Count.ONE],
		2: [&"z", Kind.DOUBLE, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A place in the world, in metres.
class Position extends TerraneMessage:
	var x: float
	var y: float
	var z: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"x", Kind.DOUBLE, Count.ONE],
		2: [&"y", Kind.DOUBLE, Count.ONE],
		3: [&"z", Kind.DOUBLE, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One point. Height, normal and slope are those of the ground's triangle there; the rest are the nearest sample's.
class Probe extends TerraneMessage:
	var height: float
	var normal: Vector:
		set(value):
			normal = value
			has_normal = true
	var has_normal: bool
	var slope: float
	## Unset where dry.
	var water_level: float:
		set(value):
			water_level = value
			has_water_level = true
	var has_water_level: bool
	var water_depth: float
	## The index in World.surfaces of the one with the most weight.
	var surface: int
	## As in a splat tile.
	var surface_weights: PackedByteArray
	## The index in World.biomes of the one with the most weight. Unset outside every biome.
	var biome: int:
		set(value):
			biome = value
			has_biome = true
	var has_biome: bool
	## One for each of World.biomes. They sum to at most 1.
	var biome_weights: PackedFloat32Array
	## The year's mean, in degrees Celsius.
	var temperature: float
	## From 0, desert, to 1, sodden.
	var moisture: float
	## From 0, in shade all day, through 0.5 on open level ground, to 1.
	var sun: float
	## Metres of soil.
	var soil: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"height", Kind.FLOAT, Count.ONE],
		2: [&"normal", Kind.MESSAGE, Count.ONE, Vector],
		3: [&"slope", Kind.FLOAT, Count.ONE],
		4: [&"water_level", Kind.FLOAT, Count.OPTIONAL],
		5: [&"water_depth", Kind.FLOAT, Count.ONE],
		6: [&"surface", Kind.INT32, Count.ONE],
		7: [&"surface_weights", Kind.BYTES, Count.ONE],
		8: [&"biome", Kind.INT32, Count.OPTIONAL],
		9: [&"biome_weights", Kind.FLOAT, Count.REPEATED],
		10: [&"temperature", Kind.FLOAT, Count.ONE],
		11: [&"moisture", Kind.FLOAT, Count.ONE],
		12: [&"sun", Kind.FLOAT, Count.ONE],
		13: [&"soil", Kind.FLOAT, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks about some points.
class ProbeRequest extends TerraneMessage:
	## Empty means the default world.
	var world: String
	var revision: RevisionSelector:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var priority: Priority = Priority.UNSPECIFIED
	var points: Array[Point]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, RevisionSelector],
		3: [&"priority", Kind.INT32, Count.ONE],
		4: [&"points", Kind.MESSAGE, Count.REPEATED, Point],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One answer for each point, in order.
class ProbeResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var probes: Array[Probe]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"probes", Kind.MESSAGE, Count.REPEATED, Probe],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A fault, or something doubtful, in a recipe or an edit.
class Problem extends TerraneMessage:
	## Counts from 1. It is 0 if no line of the text that was sent is to blame.
	var line: int
	## Such as "height.where.slope". Empty for a syntax error.
	var key: String
	var message: String
	## Which text: its [code]file_name[/code], or else "recipe" or such as "operations[lb]2[rb]".
	var file_name: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"line", Kind.INT32, Count.ONE],
		2: [&"key", Kind.STRING, Count.ONE],
		3: [&"message", Kind.STRING, Count.ONE],
		4: [&"file_name", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## How much one class of machine draws.
class Profile extends TerraneMessage:
	var name: String
	## The share kept of covers, and of instances that are not solid. A thinner profile is a subset of a denser one.
	var density: float
	## How far to draw the ground.
	var view_distance: float
	## How far to draw trees and buildings.
	var tree_distance: float
	## How far to draw bushes, rocks and resources.
	var bush_distance: float
	var cover_distance: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"name", Kind.STRING, Count.ONE],
		2: [&"density", Kind.FLOAT, Count.ONE],
		3: [&"view_distance", Kind.FLOAT, Count.ONE],
		4: [&"tree_distance", Kind.FLOAT, Count.ONE],
		5: [&"bush_distance", Kind.FLOAT, Count.ONE],
		6: [&"cover_distance", Kind.FLOAT, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A straight line between two places, each within 100 km of height 0. Surfaces stop it from either side. One that it
## only touches does not, so it may start or end on the ground.
class Ray extends TerraneMessage:
	var from: Position:
		set(value):
			from = value
			has_from = true
	var has_from: bool
	var to: Position:
		set(value):
			to = value
			has_to = true
	var has_to: bool
	## The surface of the sea, lakes and rivers stops it too.
	var water: bool
	## It passes through instances, obstacles, platforms and bridges.
	var ground_only: bool
	## It passes through whatever has this id, such as the tower that it starts in.
	var ignore: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"from", Kind.MESSAGE, Count.ONE, Position],
		2: [&"to", Kind.MESSAGE, Count.ONE, Position],
		3: [&"water", Kind.BOOL, Count.ONE],
		4: [&"ground_only", Kind.BOOL, Count.ONE],
		5: [&"ignore", Kind.FIXED64, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Where a ray ends.
class RayHit extends TerraneMessage:
	var what: HitKind = HitKind.UNSPECIFIED
	## With no hit, the ray's own end.
	var point: Position:
		set(value):
			point = value
			has_point = true
	var has_point: bool
	## Metres from the ray's start to [code]point[/code].
	var distance: float
	## A unit vector out of the solid, or up from the ground or water, whichever side the ray came from.
	var normal: Vector:
		set(value):
			normal = value
			has_normal = true
	var has_normal: bool
	## For the ground: the index in World.surfaces of the one with the most weight at the nearest sample.
	var surface: int:
		set(value):
			surface = value
			has_surface = true
	var has_surface: bool
	## Of an instance, obstacle, platform or bridge.
	var id: int
	## For an instance: an index into World.species.
	var species: int:
		set(value):
			species = value
			has_species = true
	var has_species: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"what", Kind.INT32, Count.ONE],
		2: [&"point", Kind.MESSAGE, Count.ONE, Position],
		3: [&"distance", Kind.DOUBLE, Count.ONE],
		4: [&"normal", Kind.MESSAGE, Count.ONE, Vector],
		5: [&"surface", Kind.INT32, Count.OPTIONAL],
		6: [&"id", Kind.FIXED64, Count.ONE],
		7: [&"species", Kind.INT32, Count.OPTIONAL],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A platform, or one length of a bridge's deck.
class RaySlab extends TerraneMessage:
	## Of its Feature.
	var id: int
	var bridge: bool
	## Twelve numbers, as in Feature.slabs.
	var corners: PackedFloat32Array
	var thickness: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.FIXED64, Count.ONE],
		2: [&"bridge", Kind.BOOL, Count.ONE],
		3: [&"corners", Kind.FLOAT, Count.REPEATED],
		4: [&"thickness", Kind.FLOAT, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## An upright box or cylinder, as Obstacle in meshes.proto explains it.
class RaySolid extends TerraneMessage:
	var id: int
	## An index into World.species. Unset for an edit's box.
	var species: int:
		set(value):
			species = value
			has_species = true
	var has_species: bool
	var box: bool
	var x: float
	var y: float
	var z: float
	var half_x: float
	var half_z: float
	var height: float
	## Of its yaw.
	var cosine: float
	var sine: float
	var raised: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.FIXED64, Count.ONE],
		2: [&"species", Kind.INT32, Count.OPTIONAL],
		3: [&"box", Kind.BOOL, Count.ONE],
		4: [&"x", Kind.FLOAT, Count.ONE],
		5: [&"y", Kind.FLOAT, Count.ONE],
		6: [&"z", Kind.FLOAT, Count.ONE],
		7: [&"half_x", Kind.FLOAT, Count.ONE],
		8: [&"half_z", Kind.FLOAT, Count.ONE],
		9: [&"height", Kind.FLOAT, Count.ONE],
		10: [&"cosine", Kind.FLOAT, Count.ONE],
		11: [&"sine", Kind.FLOAT, Count.ONE],
		12: [&"raised", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## All that rays can hit over a LOD 0 tile, for casting them without the server. A part may hold shapes and no rows.
class RaysPart extends TerraneMessage:
	var rows: Rows:
		set(value):
			rows = value
			has_rows = true
	var has_rows: bool
	## As in HeightPart.
	var heights: PackedFloat32Array
	var packed_heights: PackedByteArray
	## One byte a sample: the index of the surface with the most weight, plus 128 if the cell to its south-east is a hole.
	var marks: PackedByteArray
	var packed_marks: PackedByteArray
	## The water's surface, split like the ground, and carried one sample under the shore. NaN elsewhere. Empty if the
	## tile has none.
	var levels: PackedFloat32Array
	var packed_levels: PackedByteArray
	## Grid.cell_size.
	var cell_size: float
	## All that reach the tile, wherever their middles are.
	var solids := RaySolidTable.new()
	var slabs: Array[RaySlab]
	## Without [code]normals[/code], [code]colors[/code], [code]bare[/code] and [code]daylight[/code]. Its holes are not among the [code]marks[/code].
	var volume: VolumePart:
		set(value):
			volume = value
			has_volume = true
	var has_volume: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"rows", Kind.MESSAGE, Count.ONE, Rows],
		2: [&"heights", Kind.FLOAT, Count.REPEATED],
		3: [&"packed_heights", Kind.BYTES, Count.ONE],
		4: [&"marks", Kind.BYTES, Count.ONE],
		5: [&"packed_marks", Kind.BYTES, Count.ONE],
		6: [&"levels", Kind.FLOAT, Count.REPEATED],
		7: [&"packed_levels", Kind.BYTES, Count.ONE],
		8: [&"cell_size", Kind.DOUBLE, Count.ONE],
		9: [&"solids", Kind.TABLE, Count.REPEATED],
		10: [&"slabs", Kind.MESSAGE, Count.REPEATED, RaySlab],
		11: [&"volume", Kind.MESSAGE, Count.ONE, VolumePart],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks to redo.
class RedoRequest extends TerraneMessage:
	var world: String
	var options: ChangeOptions:
		set(value):
			options = value
			has_options = true
	var has_options: bool
	## As in UndoRequest.
	var force: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"options", Kind.MESSAGE, Count.ONE, ChangeOptions],
		3: [&"force", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The revision that a redo made.
class RedoResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	## The undo that it took back.
	var reverted: int
	## As in ApplyEditsResponse.
	var unchanged: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"reverted", Kind.UINT64, Count.ONE],
		3: [&"unchanged", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Takes one instance away. Nothing grows in its place. AddedEdit.removed_instance says whether it was still there.
class RemoveInstance extends TerraneMessage:
	## Instance.id.
	var id: int
	## Where it stands, in world metres, to within 1 m.
	var at: Point:
		set(value):
			at = value
			has_at = true
	var has_at: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.FIXED64, Count.ONE],
		2: [&"at", Kind.MESSAGE, Count.ONE, Point],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One state of a world, which never changes.
class Revision extends TerraneMessage:
	## Counts from 1.
	var number: int
	## Chained over the world's whole history, so that another world of the same name cannot pass for this one.
	## In a request it may be left empty, and is then not checked.
	var hash: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"number", Kind.UINT64, Count.ONE],
		2: [&"hash", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One line of a world's history.
class RevisionInfo extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	var kind: ChangeKind = ChangeKind.UNSPECIFIED
	## "file" for a recipe that the server read itself.
	var author: String
	var tag: String
	## Milliseconds since 1970, UTC.
	var create_time: int
	## For an undo or redo, the revision that it took back.
	var reverted: int
	var changed_recipe: bool
	## Counts of edits.
	var added: int
	var changed: int
	var removed: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"kind", Kind.INT32, Count.ONE],
		3: [&"author", Kind.STRING, Count.ONE],
		4: [&"tag", Kind.STRING, Count.ONE],
		5: [&"create_time", Kind.INT64, Count.ONE],
		6: [&"reverted", Kind.UINT64, Count.ONE],
		7: [&"changed_recipe", Kind.BOOL, Count.ONE],
		8: [&"added", Kind.UINT32, Count.ONE],
		9: [&"changed", Kind.UINT32, Count.ONE],
		10: [&"removed", Kind.UINT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Which revision a call reads. Unset means the newest that this server has heard of. The call fails with
## UNAVAILABLE if the server cannot get that number, and with FAILED_PRECONDITION if the world has another history:
## the number has another hash, or comes with a hash and is beyond the newest in the store.
class RevisionSelector extends TerraneMessage:
	var exactly: Revision
	## The newest, provided that it is this one or descends from it. With number 0, the server first asks its store
	## for the newest, unless that cannot be reached.
	var at_least: Revision
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"exactly", Kind.MESSAGE, Count.OPTIONAL, Revision],
		2: [&"at_least", Kind.MESSAGE, Count.OPTIONAL, Revision],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks to end a token.
class RevokeTokenRequest extends TerraneMessage:
	var id: String
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.STRING, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The token is gone.
class RevokeTokenResponse extends TerraneMessage:
	const _LAYOUT: Dictionary[int, Array] = {
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A stretch of a river's centre line within one tile. It ends where its continuation starts.
class River extends TerraneMessage:
	## Downstream.
	var points := RiverPointTable.new()
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"points", Kind.TABLE, Count.REPEATED],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A point on a river's centre line.
class RiverPoint extends TerraneMessage:
	var x: float
	## The height of the water's surface.
	var level: float
	var z: float
	var width: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"x", Kind.FLOAT, Count.ONE],
		2: [&"level", Kind.FLOAT, Count.ONE],
		3: [&"z", Kind.FLOAT, Count.ONE],
		4: [&"width", Kind.FLOAT, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The whole rows of a square grid that one part holds.
class Rows extends TerraneMessage:
	var first: int
	var count: int
	## Samples in a row, and rows in the tile: Grid.cells + 1.
	var width: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"first", Kind.INT32, Count.ONE],
		2: [&"count", Kind.INT32, Count.ONE],
		3: [&"width", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## What one rule let through.
class RuleOutcome extends TerraneMessage:
	## A key of the recipe, such as "slope" or "where.height"; "water", "roads" or "holes"; "under NAME" for a later
	## surface; "yields to NAME" for a greater species; or "edits".
	var rule: String
	## What the rules before it left, and what is left after it.
	var before: float
	var after: float
	## At a place, the quantity that the rule reads, such as the slope in degrees.
	var value: float:
		set(value):
			value = value
			has_value = true
	var has_value: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"rule", Kind.STRING, Count.ONE],
		2: [&"before", Kind.DOUBLE, Count.ONE],
		3: [&"after", Kind.DOUBLE, Count.ONE],
		4: [&"value", Kind.DOUBLE, Count.OPTIONAL],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A sample of the LOD 0 ground, in world metres.
class Site extends TerraneMessage:
	var x: float
	var y: float
	var z: float
	## The mask's value there.
	var score: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"x", Kind.DOUBLE, Count.ONE],
		2: [&"y", Kind.DOUBLE, Count.ONE],
		3: [&"z", Kind.DOUBLE, Count.ONE],
		4: [&"score", Kind.FLOAT, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A kind of tree, rock or building.
class Species extends TerraneMessage:
	var name: String
	var color: Srgb:
		set(value):
			color = value
			has_color = true
	var has_color: bool
	## Of the solid trunk at scale 1. 0 blocks nothing.
	var radius: float
	## At scale 1.
	var height: float
	## The extents at scale 1 of a solid box that takes the place of the trunk. 0 for none.
	var footprint_x: float
	var footprint_z: float
	var kind: SpeciesKind = SpeciesKind.UNSPECIFIED
	## Its radius seen from above, at scale 1.
	var crown: float
	## How many models it has.
	var variants: int
	## The far end of its range of colours; see Instance.tint.
	var tint: Srgb:
		set(value):
			tint = value
			has_tint = true
	var has_tint: bool
	## Only callers with edit rights get such a species and its instances. These come after all the others.
	var server_only: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"name", Kind.STRING, Count.ONE],
		2: [&"color", Kind.MESSAGE, Count.ONE, Srgb],
		3: [&"radius", Kind.FLOAT, Count.ONE],
		4: [&"height", Kind.FLOAT, Count.ONE],
		5: [&"footprint_x", Kind.FLOAT, Count.ONE],
		6: [&"footprint_z", Kind.FLOAT, Count.ONE],
		7: [&"kind", Kind.INT32, Count.ONE],
		8: [&"crown", Kind.FLOAT, Count.ONE],
		9: [&"variants", Kind.INT32, Count.ONE],
		10: [&"tint", Kind.MESSAGE, Count.ONE, Srgb],
		11: [&"server_only", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## What covers the ground.
class SplatPart extends TerraneMessage:
	var rows: Rows:
		set(value):
			rows = value
			has_rows = true
	var has_rows: bool
	var surface_count: int
	## For each sample, one byte for each of World.surfaces. A sample's bytes sum to 255.
	var weights: PackedByteArray
	var packed_weights: PackedByteArray
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"rows", Kind.MESSAGE, Count.ONE, Rows],
		2: [&"surface_count", Kind.INT32, Count.ONE],
		3: [&"weights", Kind.BYTES, Count.ONE],
		4: [&"packed_weights", Kind.BYTES, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Says what the client wants now. Send one whenever a viewer has moved by a few metres; ten a second is plenty.
class StreamViewRequest extends TerraneMessage:
	## Required in the first message. In a later one it replaces the settings, and tiles whose feed and key stay the
	## same are kept, even if the world is another.
	var settings: ViewSettings:
		set(value):
			settings = value
			has_settings = true
	var has_settings: bool
	## All of them, in every message. At most 4,096. With none, every tile is dropped.
	var viewers: Array[Viewer]
	## Any number. Updates repeat the last one that they take into account.
	var sequence: int
	## To resume, in the first message only: the tiles that were shown when the last call ended. Forget those that were
	## not shown. Each is kept or dropped like a tile of this call. At most 32,768.
	var held: Array[HeldTile]
	## In the first message only: a revision that the client has seen, so that it is never shown an older one.
	var at_least: Revision:
		set(value):
			at_least = value
			has_at_least = true
	var has_at_least: bool
	## For a client with a cache of its own: tiles that have entered it, and the keys of those that have left. A tile
	## that it has comes as [code]unchanged[/code], with no part. The server remembers up to 65,536.
	var cached: Array[CachedTile]
	var uncached: PackedStringArray
	## Asks for an update at once, even one that says nothing new, so that a client can tell a busy server from a dead
	## link.
	var ping: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"settings", Kind.MESSAGE, Count.ONE, ViewSettings],
		2: [&"viewers", Kind.MESSAGE, Count.REPEATED, Viewer],
		3: [&"sequence", Kind.UINT32, Count.ONE],
		4: [&"held", Kind.MESSAGE, Count.REPEATED, HeldTile],
		5: [&"at_least", Kind.MESSAGE, Count.ONE, Revision],
		6: [&"cached", Kind.MESSAGE, Count.REPEATED, CachedTile],
		7: [&"uncached", Kind.STRING, Count.REPEATED],
		8: [&"ping", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One step of the stream.
class StreamViewResponse extends TerraneMessage:
	## The first message, and again whenever anything in it but the revision changes. Until they are replaced, tiles
	## from before it may not fit its lists of surfaces and species.
	var world: World
	var tile: ViewTile
	var update: ViewUpdate
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.MESSAGE, Count.OPTIONAL, World],
		2: [&"tile", Kind.MESSAGE, Count.OPTIONAL, ViewTile],
		3: [&"update", Kind.MESSAGE, Count.OPTIONAL, ViewUpdate],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A kind of ground, and its material.
class Surface extends TerraneMessage:
	var name: String
	var color: Srgb:
		set(value):
			color = value
			has_color = true
	var has_color: bool
	## Names for an engine to look up. Empty for none.
	var texture: String
	var normal_texture: String
	## Metres that one copy of a texture covers.
	var tiling: float
	## Both from 0 to 1.
	var roughness: float
	var metallic: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"name", Kind.STRING, Count.ONE],
		2: [&"color", Kind.MESSAGE, Count.ONE, Srgb],
		3: [&"texture", Kind.STRING, Count.ONE],
		4: [&"normal_texture", Kind.STRING, Count.ONE],
		5: [&"tiling", Kind.FLOAT, Count.ONE],
		6: [&"roughness", Kind.FLOAT, Count.ONE],
		7: [&"metallic", Kind.FLOAT, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Where a tile is. With N = Grid.cells, tile (x, z, lod) has (N + 1)^2 samples, and the one in column i and
## row j lies at ((x * N + i), (z * N + j)) * Grid.cell_size * 2^lod. Neighbours share their edge samples, bit
## for bit. A point belongs to the tile whose square holds it, counting the west and north edges only.
class TileAddress extends TerraneMessage:
	var x: int
	var z: int
	## Level of detail, from 0, the finest, to Limits.max_lod. Each level doubles the spacing of samples.
	var lod: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"x", Kind.SINT64, Count.ONE],
		2: [&"z", Kind.SINT64, Count.ONE],
		3: [&"lod", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Comes with every part of a tile.
class TileHeader extends TerraneMessage:
	var kind: TileKind = TileKind.UNSPECIFIED
	var address: TileAddress:
		set(value):
			address = value
			has_address = true
	var has_address: bool
	## The revision that the call reads.
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	## A hash of all that the tile is made from: equal keys mean equal values, in any revision and from any server.
	var key: String
	## The key is the request's [code]unless_key[/code], so this is the tile's only message and it has no part.
	var unchanged: bool
	## Counts from 0.
	var part_index: int
	## Usually 1.
	var part_count: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"kind", Kind.INT32, Count.ONE],
		2: [&"address", Kind.MESSAGE, Count.ONE, TileAddress],
		3: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		4: [&"key", Kind.STRING, Count.ONE],
		5: [&"unchanged", Kind.BOOL, Count.ONE],
		6: [&"part_index", Kind.INT32, Count.ONE],
		7: [&"part_count", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Names one tile of many.
class TileQuery extends TerraneMessage:
	var kind: TileKind = TileKind.UNSPECIFIED
	var address: TileAddress:
		set(value):
			address = value
			has_address = true
	var has_address: bool
	## The TileHeader.key of a copy that the client holds. If the tile still has that key, it is neither made nor
	## sent, and the header says [code]unchanged[/code].
	var unless_key: String
	## For a mask tile: one of World.masks.
	var mask: String
	## For a nav or nav geometry tile: the name of one of World.agents. Empty means the first.
	var agent: String
	## For a nav tile. Unset means tile (0, 0).
	var origin: NavOrigin:
		set(value):
			origin = value
			has_origin = true
	var has_origin: bool
	## For a mesh tile.
	var mesh: MeshOptions:
		set(value):
			mesh = value
			has_mesh = true
	var has_mesh: bool
	## For a collision tile: as in MeshOptions. 0 gives the very ground that instances stand on.
	var max_error: float
	## For a vegetation or cover tile: one of World.profiles. Empty means full density.
	var profile: String
	## For a cover tile: one of World.covers. Empty means the first.
	var cover: String
	## For a control tile: map n holds surfaces 4n to 4n + 3, and 0 for any past the last.
	var control_map: int
	## For a colour tile: the middle of this season, with its snow and leaves. Unset means the recipe's colours.
	var season: Season = Season.UNSPECIFIED
	## For a vegetation tile: names from World.species, of which alone it holds instances. Empty means all.
	var species: PackedStringArray
	const _LAYOUT: Dictionary[int, Array] = {
		11: [&"kind", Kind.INT32, Count.ONE],
		12: [&"address", Kind.MESSAGE, Count.ONE, TileAddress],
		13: [&"unless_key", Kind.STRING, Count.ONE],
		16: [&"mask", Kind.STRING, Count.ONE],
		17: [&"agent", Kind.STRING, Count.ONE],
		18: [&"origin", Kind.MESSAGE, Count.ONE, NavOrigin],
		19: [&"mesh", Kind.MESSAGE, Count.ONE, MeshOptions],
		20: [&"max_error", Kind.FLOAT, Count.ONE],
		21: [&"profile", Kind.STRING, Count.ONE],
		22: [&"cover", Kind.STRING, Count.ONE],
		23: [&"control_map", Kind.INT32, Count.ONE],
		24: [&"season", Kind.INT32, Count.ONE],
		25: [&"species", Kind.STRING, Count.REPEATED],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## All about a token but its secret.
class Token extends TerraneMessage:
	## Not secret. Logs name a token by this.
	var id: String
	## A label, such as who holds it.
	var name: String
	var grants: Array[Grant]
	## Both are milliseconds since 1970, UTC. An [code]expire_time[/code] of 0 means never.
	var create_time: int
	var expire_time: int
	## The id of the token that made it, then that of its maker, and so on. The server's own token is "admin". Version
	## 0.1 kept no makers, so the list stops at a token that it made.
	var made_by: PackedStringArray
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.STRING, Count.ONE],
		2: [&"name", Kind.STRING, Count.ONE],
		3: [&"grants", Kind.MESSAGE, Count.REPEATED, Grant],
		4: [&"create_time", Kind.INT64, Count.ONE],
		5: [&"expire_time", Kind.INT64, Count.ONE],
		6: [&"made_by", Kind.STRING, Count.REPEATED],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Asks to undo.
class UndoRequest extends TerraneMessage:
	var world: String
	var options: ChangeOptions:
		set(value):
			options = value
			has_options = true
	var has_options: bool
	## Goes ahead even if that discards a recipe which somebody put later.
	var force: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"options", Kind.MESSAGE, Count.ONE, ChangeOptions],
		3: [&"force", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The revision that an undo made.
class UndoResponse extends TerraneMessage:
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	## The revision that it took back.
	var reverted: int
	## As in ApplyEditsResponse.
	var unchanged: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		2: [&"reverted", Kind.UINT64, Count.ONE],
		3: [&"unchanged", Kind.BOOL, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A direction or a velocity.
class Vector extends TerraneMessage:
	var x: float
	var y: float
	var z: float
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"x", Kind.FLOAT, Count.ONE],
		2: [&"y", Kind.FLOAT, Count.ONE],
		3: [&"z", Kind.FLOAT, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## What stands on the ground. A coarser LOD holds a subset of the same instances.
class VegetationPart extends TerraneMessage:
	var instances := InstanceTable.new()
	## Only with ENCODING_COMPACT.
	var packed_instances: PackedByteArray
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"instances", Kind.TABLE, Count.REPEATED],
		2: [&"packed_instances", Kind.BYTES, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## What to stream. 0 means the default for each number.
class ViewSettings extends TerraneMessage:
	## Empty means the default world.
	var world: String
	## From 1 to 32.
	var feeds: Array[Feed]
	## One of World.profiles. It gives the default distances, and thins the vegetation and cover of feeds that name no
	## profile. Empty means the distances of the first profile, at full density.
	var profile: String
	## The ground is loaded to at least this distance on the map. By default Profile.view_distance.
	var view_distance: float
	## Ground is kept until it is this far away: from 1 to 4 times view_distance, and by default 1.25. Every other
	## distance has the same slack, so a viewer who paces to and fro loads nothing twice.
	var unload_distance: float
	## LOD 0 reaches this far from a viewer, and each further LOD twice as far. By default one LOD 0 tile's width.
	var detail_distance: float
	## The finest LOD of the ground.
	var min_lod: int
	## How many seconds of each viewer's motion to load ahead, up to 60. Unset means 2.
	var look_ahead_seconds: float:
		set(value):
			look_ahead_seconds = value
			has_look_ahead_seconds = true
	var has_look_ahead_seconds: bool
	## The most that ViewTile.bytes may add up to, over all the tiles in the client's map, shown or not. Detail and
	## distances shrink to fit, as they also do past 32,768 tiles. By default there is no limit.
	var budget_bytes: int
	var encoding: Encoding = Encoding.UNSPECIFIED
	var priority: Priority = Priority.UNSPECIFIED
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"world", Kind.STRING, Count.ONE],
		2: [&"feeds", Kind.MESSAGE, Count.REPEATED, Feed],
		3: [&"profile", Kind.STRING, Count.ONE],
		4: [&"view_distance", Kind.DOUBLE, Count.ONE],
		5: [&"unload_distance", Kind.DOUBLE, Count.ONE],
		6: [&"detail_distance", Kind.DOUBLE, Count.ONE],
		7: [&"min_lod", Kind.INT32, Count.ONE],
		8: [&"look_ahead_seconds", Kind.DOUBLE, Count.OPTIONAL],
		9: [&"budget_bytes", Kind.UINT64, Count.ONE],
		10: [&"encoding", Kind.INT32, Count.ONE],
		11: [&"priority", Kind.INT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## One part of a tile. A tile's parts come in a row, and there is usually one.
class ViewTile extends TerraneMessage:
	## Never 0, and never that of another tile of this call, or of a held one.
	var id: int
	## Feed.name.
	var feed: String
	## The size of the whole tile's values, unpacked.
	var bytes: int
	## The header and the part, as GetTiles sends them. A tile that cannot be made, such as one of a mask that a new
	## recipe lacks, has an error instead. It is shown and dropped like any other.
	var content: GetTilesResponse:
		set(value):
			content = value
			has_content = true
	var has_content: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"id", Kind.UINT32, Count.ONE],
		2: [&"feed", Kind.STRING, Count.ONE],
		3: [&"bytes", Kind.UINT32, Count.ONE],
		4: [&"content", Kind.MESSAGE, Count.ONE, GetTilesResponse],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Changes what is shown. Apply all of it at once. Both lists may be empty.
class ViewUpdate extends TerraneMessage:
	## Ids of tiles to forget, whether or not they were ever shown.
	var drop: PackedInt64Array
	## Ids of tiles that have come. One with the feed and address of a dropped tile is its new version.
	var show: PackedInt64Array
	## Some of these tiles replace others because the world has changed. All the ground that an edit touches comes in
	## one update, if the budget has room, and so do the tiles of each close feed.
	var edited: bool
	## The oldest revision that any feed is being brought to. Revisions may be skipped.
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	## StreamViewRequest.sequence.
	var sequence: int
	## There is ground, however coarse, all the way to the view distance.
	var covered: bool
	## Every feed is as request [code]sequence[/code] wants it, at [code]revision[/code]. Nothing more comes until one of them changes.
	var complete: bool
	## About how many tiles are still to come.
	var pending: int
	## 1, or less if detail and distances have shrunk to fit the budget.
	var scale: float
	## This stream is joining, and others are served before it. It gets coarse cover first, which behind a crowd is of
	## Limits.max_lod, and detail in its turn. An update comes for this alone, about once a second at most.
	var waiting: bool
	## While it waits, how many streams that came earlier are still joining. 0 if it waits only for those in the world.
	var joiners_ahead: int
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"drop", Kind.UINT32, Count.REPEATED],
		2: [&"show", Kind.UINT32, Count.REPEATED],
		3: [&"edited", Kind.BOOL, Count.ONE],
		4: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		5: [&"sequence", Kind.UINT32, Count.ONE],
		6: [&"covered", Kind.BOOL, Count.ONE],
		7: [&"complete", Kind.BOOL, Count.ONE],
		8: [&"pending", Kind.UINT32, Count.ONE],
		9: [&"scale", Kind.FLOAT, Count.ONE],
		10: [&"waiting", Kind.BOOL, Count.ONE],
		11: [&"joiners_ahead", Kind.UINT32, Count.ONE],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## A camera or a player.
class Viewer extends TerraneMessage:
	var position: Point:
		set(value):
			position = value
			has_position = true
	var has_position: bool
	## It counts in every distance but view_distance, so a high viewer gets coarse tiles.
	var height_above_ground: float
	## In metres a second.
	var velocity: Point:
		set(value):
			velocity = value
			has_velocity = true
	var has_velocity: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"position", Kind.MESSAGE, Count.ONE, Point],
		2: [&"height_above_ground", Kind.DOUBLE, Count.ONE],
		3: [&"velocity", Kind.MESSAGE, Count.ONE, Point],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Caves, arches and tunnels. Leave the [code]holes[/code] out of the ground of the same LOD, and these triangles close it again,
## vertex to vertex. Most tiles have nothing. A part may end in the middle of a vertex.
class VolumePart extends TerraneMessage:
	## Cells, each as [code]row * Grid.cells + column[/code], rising.
	var holes: PackedInt64Array
	var positions: PackedFloat32Array
	## Unit vectors, out of the rock.
	var normals: PackedFloat32Array
	## Four bytes a vertex: sRGB red, green and blue, and 255.
	var colors: PackedByteArray
	## Every three are a triangle, anticlockwise as seen from the air.
	var indices: PackedInt64Array
	## One byte a vertex in each of these three. The index in World.surfaces of the one with the most weight;
	var surfaces: PackedByteArray
	## 255 on rock that was cut or added, and 0 on the heightfield, whose material it should have;
	var bare: PackedByteArray
	## and how much daylight reaches it, from 0 to 255.
	var daylight: PackedByteArray
	## Standing water: a level square over each of these cells, numbered like [code]holes[/code], at each of these heights.
	var pool_cells: PackedInt64Array
	var pool_levels: PackedFloat32Array
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"holes", Kind.UINT32, Count.REPEATED],
		2: [&"positions", Kind.FLOAT, Count.REPEATED],
		3: [&"normals", Kind.FLOAT, Count.REPEATED],
		4: [&"colors", Kind.BYTES, Count.ONE],
		5: [&"indices", Kind.UINT32, Count.REPEATED],
		6: [&"surfaces", Kind.BYTES, Count.ONE],
		7: [&"bare", Kind.BYTES, Count.ONE],
		8: [&"daylight", Kind.BYTES, Count.ONE],
		9: [&"pool_cells", Kind.UINT32, Count.REPEATED],
		10: [&"pool_levels", Kind.FLOAT, Count.REPEATED],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## The nearest place on the navmesh.
class Walkable extends TerraneMessage:
	## Unset if there is none that near.
	var point: PathPoint:
		set(value):
			point = value
			has_point = true
	var has_point: bool
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"point", Kind.MESSAGE, Count.ONE, PathPoint],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Sea, lakes and rivers. A part may hold rivers and no rows.
class WaterPart extends TerraneMessage:
	var rows: Rows:
		set(value):
			rows = value
			has_rows = true
	var has_rows: bool
	## The height of the water's surface. NaN where dry.
	var levels: PackedFloat32Array
	var packed_levels: PackedByteArray
	## Level minus ground. 0 where dry.
	var depths: PackedFloat32Array
	var packed_depths: PackedByteArray
	## The direction of the current: one signed byte a sample in each, making a unit vector times 127. Both are 0
	## on dry ground and in still water.
	var flow_x: PackedByteArray
	var packed_flow_x: PackedByteArray
	var flow_z: PackedByteArray
	var packed_flow_z: PackedByteArray
	## Also those too narrow to show among the samples.
	var rivers: Array[River]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"rows", Kind.MESSAGE, Count.ONE, Rows],
		2: [&"levels", Kind.FLOAT, Count.REPEATED],
		3: [&"packed_levels", Kind.BYTES, Count.ONE],
		4: [&"depths", Kind.FLOAT, Count.REPEATED],
		5: [&"packed_depths", Kind.BYTES, Count.ONE],
		6: [&"flow_x", Kind.BYTES, Count.ONE],
		7: [&"packed_flow_x", Kind.BYTES, Count.ONE],
		8: [&"flow_z", Kind.BYTES, Count.ONE],
		9: [&"packed_flow_z", Kind.BYTES, Count.ONE],
		10: [&"rivers", Kind.MESSAGE, Count.REPEATED, River],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## What any reader may know about one revision of a world.
class World extends TerraneMessage:
	var name: String
	var revision: Revision:
		set(value):
			revision = value
			has_revision = true
	var has_revision: bool
	## The version of the terrain maths that the recipe is pinned to.
	var generator: int
	var grid: Grid:
		set(value):
			grid = value
			has_grid = true
	var has_grid: bool
	## Unset if the world has no sea.
	var sea_level: float:
		set(value):
			sea_level = value
			has_sea_level = true
	var has_sea_level: bool
	## The default region for maps, bakes and exports, if there is one. The world goes on beyond it.
	var bounds: Box:
		set(value):
			bounds = value
			has_bounds = true
	var has_bounds: bool
	## In the order of a splat tile's weights.
	var surfaces: Array[Surface]
	## Instance.species is an index into these.
	var species: Array[Species]
	## The first is the default.
	var agents: Array[Agent]
	## The names that GetMaskTile takes.
	var masks: PackedStringArray
	## The coarsest LOD that has vegetation tiles.
	var max_vegetation_lod: int
	## Those that GetCoverTile takes.
	var covers: Array[Cover]
	## In the order of Probe.biome_weights.
	var biomes: Array[Biome]
	var profiles: Array[Profile]
	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"name", Kind.STRING, Count.ONE],
		2: [&"revision", Kind.MESSAGE, Count.ONE, Revision],
		3: [&"generator", Kind.INT32, Count.ONE],
		4: [&"grid", Kind.MESSAGE, Count.ONE, Grid],
		5: [&"sea_level", Kind.FLOAT, Count.OPTIONAL],
		6: [&"bounds", Kind.MESSAGE, Count.ONE, Box],
		7: [&"surfaces", Kind.MESSAGE, Count.REPEATED, Surface],
		8: [&"species", Kind.MESSAGE, Count.REPEATED, Species],
		9: [&"agents", Kind.MESSAGE, Count.REPEATED, Agent],
		10: [&"masks", Kind.STRING, Count.REPEATED],
		11: [&"max_vegetation_lod", Kind.INT32, Count.ONE],
		12: [&"covers", Kind.MESSAGE, Count.REPEATED, Cover],
		13: [&"biomes", Kind.MESSAGE, Count.REPEATED, Biome],
		14: [&"profiles", Kind.MESSAGE, Count.REPEATED, Profile],
	}
	func _layout() -> Dictionary[int, Array]: return _LAYOUT

## Rows of [TerraneV1.Instance]. Each constant is the column of that field.
class InstanceTable extends TerraneTable:
	const SPECIES := 2
	const X := 3
	const Y := 4
	const Z := 5
	const YAW := 6
	const SCALE := 7
	const TILT_X := 8
	const TILT_Z := 9
	const VARIANT := 10
	const TINT := 11
	const RAISED := 12
	const COLUMNS := 13
	func _init() -> void: super([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])

## Rows of [TerraneV1.Obstacle]. Each constant is the column of that field.
class ObstacleTable extends TerraneTable:
	const SHAPE := 1
	const X := 3
	const Y := 4
	const Z := 5
	const HALF_X := 6
	const HALF_Z := 7
	const HEIGHT := 8
	const YAW := 9
	const RAISED := 10
	const COLUMNS := 11
	func _init() -> void: super([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])

## Rows of [TerraneV1.RaySolid]. Each constant is the column of that field.
class RaySolidTable extends TerraneTable:
	const SPECIES := 2
	const BOX := 3
	const X := 4
	const Y := 5
	const Z := 6
	const HALF_X := 7
	const HALF_Z := 8
	const HEIGHT := 9
	const COSINE := 10
	const SINE := 11
	const RAISED := 12
	const COLUMNS := 13
	func _init() -> void: super([0, 0, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])

## Rows of [TerraneV1.RiverPoint]. Each constant is the column of that field.
class RiverPointTable extends TerraneTable:
	const X := 1
	const LEVEL := 2
	const Z := 3
	const WIDTH := 4
	const COLUMNS := 5
	func _init() -> void: super([0, 0, 0, 0, 0])
