@tool
class_name TerraneCaller
extends Node
## What the calls of a [TerraneClient] share: the server, the token, retries and the newest revision seen.
##
## A request that leaves them unset gets this world and author, and a request id so that a change applies only once.
## No call reads a revision older than one that this client, or a stream of it, has seen. It works while it is in
## the tree, and calls that are under way when it leaves fail with CANCELLED.

signal _polled

const DEFAULT_SERVER := "http://127.0.0.1:7421"

const _Endpoint := preload("endpoint.gd")
const _Exchange := preload("exchange.gd")
const _Pump := preload("pump.gd")

const _MOST_CALLS := 4

## An http:// or https:// address. Changing it forgets the token, so give the server first and the token second.
var server := DEFAULT_SERVER:
	set(value):
		if value != server:
			server = value
			token = ""
			seen = null
## Empty for the server's first.
var world := "":
	set(value):
		world = value
		seen = null
## Streams take a new one up when they next connect, as they do when theirs expires.
var token := "":
	set(value):
		token = value
		_forget_endpoint()
## The authority that signed the server's certificate, if the system does not know it.
var trusted_certificate: X509Certificate:
	set(value):
		trusted_certificate = value
		_forget_endpoint()
## Over http://, a token goes only to loopback, unless this says that a tunnel or the like encrypts its way.
var tls_ends_elsewhere := false:
	set(value):
		tls_ends_elsewhere = value
		_forget_endpoint()
## Whose undo history edits join.
var author := ""
## How long a call may take.
var timeout_seconds := 120.0
## How long a call that finds the server unavailable is tried again.
var patience_seconds := 10.0
## The newest revision that it has read or written, or null.
var seen: TerraneV1.Revision

var _endpoint: _Endpoint
var _idle: Array[HTTPClient]
var _pumps: Array[_Pump]
var _is_leaving := false


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS


func _process(_delta: float) -> void:
	_polled.emit()


# Godot would never free what an abandoned coroutine holds.
func _exit_tree() -> void:
	_is_leaving = true
	_polled.emit()
	_is_leaving = false


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for pump in _pumps:
			pump.stop()


## The server in $TERRANE_HTTP_SERVER, or else the default one.
static func server_of_environment() -> String:
	var named := OS.get_environment("TERRANE_HTTP_SERVER")
	return named if named else DEFAULT_SERVER


## Fills in what is unset from $TERRANE_TOKEN, $TERRANE_TLS_CA and $TERRANE_TLS_ENDS_ELSEWHERE, but only if this is the
## [method server_of_environment]: a scene that somebody else wrote must not get your token.
func use_environment() -> void:
	if server.trim_suffix("/") != server_of_environment().trim_suffix("/"):
		return
	token = token if token else OS.get_environment("TERRANE_TOKEN")
	tls_ends_elsewhere = tls_ends_elsewhere or OS.get_environment("TERRANE_TLS_ENDS_ELSEWHERE") == "true"
	if trusted_certificate == null and OS.get_environment("TERRANE_TLS_CA"):
		trusted_certificate = X509Certificate.new()
		trusted_certificate.load(OS.get_environment("TERRANE_TLS_CA"))


## Makes later calls read this revision or a newer one. Null changes nothing.
func note(revision: TerraneV1.Revision) -> void:
	if revision and revision.number > (seen.number if seen else 0):
		seen = revision


## For streams, which connect by themselves.
func endpoint() -> _Endpoint:
	if _endpoint == null:
		_endpoint = _Endpoint.new(server, token, trusted_certificate, tls_ends_elsewhere)
	return _endpoint


func _forget_endpoint() -> void:
	_endpoint = null
	_idle.clear()


func _call(method: String, request: TerraneMessage, reply_class: GDScript, streams: bool) -> TerraneMessage:
	var form := _Exchange.Replies.JOINED if streams else _Exchange.Replies.ONE
	return (await _call_with_defaults(method, request, reply_class, form))[0]


func _call_for_each(method: String, request: TerraneMessage, reply_class: GDScript) -> Array[TerraneMessage]:
	return await _call_with_defaults(method, request, reply_class, _Exchange.Replies.EACH)


func _call_with_defaults(
	method: String, given: TerraneMessage, reply_class: GDScript, form: _Exchange.Replies
) -> Array[TerraneMessage]:
	var missing := given.find_null() if given else "the request"
	if missing:
		return [_failed(reply_class, TerraneError.missing(missing))]
	var request := _with_defaults(given)
	var give_up := Time.get_ticks_msec() + int(1000 * patience_seconds)
	var pause := 50
	var exchange := await _try(method, request, reply_class, form)
	while exchange.error:
		var code := exchange.error.code
		var names_seen: bool = request.get(&"revision") != given.get(&"revision")
		if code == TerraneError.Code.FAILED_PRECONDITION and names_seen:
			seen = null  # The world may have another history now.
			request.set(&"revision", null)
		elif code == TerraneError.Code.UNAVAILABLE and Time.get_ticks_msec() < give_up and _is_repeatable(method):
			pause = mini(2 * pause, 2000)
			var resume := Time.get_ticks_msec() + randi_range(pause >> 1, pause)
			while Time.get_ticks_msec() < resume and not _is_leaving:
				await _polled
		else:
			return [_failed(reply_class, exchange.error)]
		exchange = await _try(method, request, reply_class, form)
	if request.get(&"world") == world and exchange.replies[0].get(&"revision") is TerraneV1.Revision:
		var revision: TerraneV1.Revision = exchange.replies[0].get(&"revision")
		note(revision)
	return exchange.replies


static func _failed(reply_class: GDScript, error: TerraneError) -> TerraneMessage:
	var reply: TerraneMessage = reply_class.new()
	return reply.as_failed(error)


static func _is_repeatable(method: String) -> bool:
	return not method.begins_with("TokenService/")


# A copy, so that the caller may send theirs again as a new request.
func _with_defaults(given: TerraneMessage) -> TerraneMessage:
	var script: GDScript = given.get_script()
	var request: TerraneMessage = script.new()
	for field: Array in given._layout().values():
		var field_name: StringName = field[0]
		if given.get("has_" + field_name) != false:
			request.set(field_name, given.get(field_name))
	if request.get(&"world") == "":
		request.set(&"world", world)
	if seen and &"revision" in request and request.get(&"revision") == null and request.get(&"world") == world:
		var selector := TerraneV1.RevisionSelector.new()
		selector.at_least = seen
		request.set(&"revision", selector)
	if &"options" in request:
		var theirs: TerraneV1.ChangeOptions = given.get(&"options")
		var options := TerraneV1.ChangeOptions.new()
		options.author = theirs.author if theirs and theirs.author else author
		options.request_id = theirs.request_id if theirs and theirs.request_id else _new_request_id()
		options.tag = theirs.tag if theirs else ""
		options.expected_revision = theirs.expected_revision if theirs else null
		request.set(&"options", options)
	return request


static func _new_request_id() -> String:
	return Crypto.new().generate_random_bytes(16).hex_encode()


func _try(method: String, request: TerraneMessage, reply_class: GDScript, form: _Exchange.Replies) -> _Exchange:
	while _pumps.size() >= _MOST_CALLS and not _is_leaving:
		await _polled
	var used := endpoint()
	var http: HTTPClient = _idle.pop_back() if _idle else HTTPClient.new()
	var exchange := _Exchange.new(http, used, method, request, timeout_seconds)
	exchange.expect(reply_class, form)
	exchange.error = _cancellation() if _is_leaving else used.refusal
	if exchange.error:
		return exchange
	var pump := _Pump.new(exchange.step)
	_pumps.append(pump)
	while not _is_leaving and pump.turn():
		await _polled
	pump.stop()
	_pumps.erase(pump)
	if _is_leaving:
		exchange.error = _cancellation()
	elif used == _endpoint and exchange.error == null:
		_idle.append(http)
	return exchange


static func _cancellation() -> TerraneError:
	return TerraneError.new(TerraneError.Code.CANCELLED, "the client has left the tree")
