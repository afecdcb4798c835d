@tool
class_name TerraneError
extends RefCounted
## Why a call, a stream or a tile failed.

## gRPC's status codes.
enum Code {
	CANCELLED = 1,
	UNKNOWN,
	INVALID_ARGUMENT,
	DEADLINE_EXCEEDED,
	NOT_FOUND,
	ALREADY_EXISTS,
	PERMISSION_DENIED,
	RESOURCE_EXHAUSTED,
	FAILED_PRECONDITION,
	ABORTED,
	OUT_OF_RANGE,
	UNIMPLEMENTED,
	INTERNAL,
	UNAVAILABLE,
	DATA_LOSS,
	UNAUTHENTICATED,
}

var code: Code = Code.UNKNOWN
var message: String


func _init(status: int = Code.UNKNOWN, text := "") -> void:
	code = status as Code if Code.values().has(status) else Code.UNKNOWN
	message = text


func _to_string() -> String:
	return "%s: %s" % [Code.find_key(code), message]


## The error in the server's JSON. Any other text, such as a proxy's page, gives UNAVAILABLE and [param otherwise].
static func from_json(text: String, otherwise: String) -> TerraneError:
	var json := JSON.new()
	if json.parse(text) == OK and json.data is Dictionary:
		var fields: Dictionary = json.data
		if fields.get("code") is float and fields["code"] != 0:
			var status: float = fields["code"]
			return TerraneError.new(int(status), str(fields.get("message", "")))
	return TerraneError.new(Code.UNAVAILABLE, otherwise)


## For a server that breaks the protocol.
static func broken(what: String) -> TerraneError:
	return TerraneError.new(Code.DATA_LOSS, "the server sent " + what)


## For an argument that has to be given.
static func missing(what: String) -> TerraneError:
	return TerraneError.new(Code.INVALID_ARGUMENT, what + " is null")


## For functions that have no failure to give: it prints the error, and is true, if the argument is null.
static func is_missing(argument: Object, what: String) -> bool:
	if argument == null:
		push_error("Terrane: %s" % missing(what))
	return argument == null
