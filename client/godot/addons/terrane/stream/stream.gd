@tool
class_name TerraneStream
extends RefCounted
## Keeps a game supplied with the tiles around its viewers. [TerraneWorld] has one; make your own for other feeds.
##
## The network, the disk and decoding are on its own thread. It reconnects by itself, fetches nothing that it holds, and
## never goes back to an older revision. Call [method take_step] every frame.

## A call has ended, and another will be tried.
signal failed(error: TerraneError)

const _BakedLink := preload("baked_link.gd")
const _Link := preload("link.gd")
const _Pump := preload("../api/pump.gd")

## What [code]terrane bake -o[/code] wrote, to stream in place of a server: a folder, or an http:// or https:// URL.
## These six are read by [method start].
var baked := ""
## Where to keep tiles on disk, or empty for nowhere. Those of a baked folder are on the disk already.
var cache_folder := ""
var cache_bytes := 1 << 30
## A link that has been silent for this long, though it was asked for a sign of life, counts as dead.
var silence_seconds := 15.0
## Called on the stream's thread with each new [TerraneV1.World]. Its result becomes [member TerraneStep.prepared].
var prepare_world: Callable
## Called on the stream's thread with each [TerraneTile]. Its result becomes [member TerraneTile.prepared].
var prepare_tile: Callable

var connected := false
## Why the last call ended, until the next has an answer.
var error: TerraneError
## The last update that was taken.
var update := TerraneV1.ViewUpdate.new()
## Of the tiles in the stream and the game. It passes the budget by one tile at most.
var held_bytes := 0
## Set it to the size of the dropped tiles that the game still has, if it holds any past the next [method take_step].
var kept_bytes := 0
## Over the network, since the start.
var received_bytes := 0
## The weather that a bake holds. Null until its world has come, and with a server.
var baked_weather: TerraneV1.GetEnvironmentResponse

var _client: TerraneClient
var _link := _Link.new()
var _pump: _Pump
var _taken_bytes := 0


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _pump:
		_pump.stop()


## The client gives the server, the token, and the world if the settings name none.
func start(client: TerraneClient, settings: TerraneV1.ViewSettings) -> void:
	if TerraneError.is_missing(client, "the client") or not _can_send(settings):
		return
	_client = client
	if baked:
		var link := _BakedLink.new()
		link.place = baked
		link.trusted = client.trusted_certificate
		link.shared = _link.shared
		_link = link
	_link.prepare_world = prepare_world
	_link.prepare_tile = prepare_tile
	_link.silence_milliseconds = int(1000 * silence_seconds)
	if cache_folder and (baked.is_empty() or _BakedLink.View.File.is_url(baked)):
		_link.reader.cache = _Link.DiskCache.new(cache_folder, cache_bytes)
	_link.shared.endpoint = client.endpoint()
	_link.shared.seen = client.seen
	set_settings(settings)
	_pump = _Pump.new(_link.step)


## Ends the call and its thread, as letting go of the stream also does.
func stop() -> void:
	if _pump:
		_pump.stop()
	_pump = null
	connected = false


## Tiles whose feed and key stay the same are kept. Do not change the message afterwards. A script is slow to read
## [constant TerraneV1.Encoding.PACKED], so those tiles come plain, with the same values.
func set_settings(settings: TerraneV1.ViewSettings) -> void:
	if not _can_send(settings):
		return
	settings.world = settings.world if settings.world else _client.world
	if settings.encoding == TerraneV1.Encoding.PACKED:
		settings.encoding = TerraneV1.Encoding.PLAIN
	_link.shared.lock.lock()
	_link.shared.settings = settings
	_link.shared.sequence += 1
	_link.shared.lock.unlock()


## All of them, up to 4,096. Do not change them afterwards.
func set_viewers(viewers: Array[TerraneV1.Viewer]) -> void:
	if viewers.has(null):
		push_error("Terrane: %s" % TerraneError.missing("a viewer"))
		return
	_link.shared.lock.lock()
	_link.shared.viewers = viewers
	_link.shared.sequence += 1
	_link.shared.lock.unlock()


## Whether the steps taken so far hold all that the present settings and viewers ask for.
func is_complete() -> bool:
	return connected and update.complete and update.sequence == _link.shared.sequence


## The next step, or null. The tiles that the last one dropped count against the budget until this call.
func take_step() -> TerraneStep:
	if _pump == null:
		return null
	_pump.turn()
	var shared := _link.shared
	shared.lock.lock()
	var step: TerraneStep = shared.steps.pop_front()
	var errors := shared.errors
	shared.errors = []
	shared.dropped_bytes += kept_bytes - _taken_bytes
	if errors and errors[-1].code == TerraneError.Code.FAILED_PRECONDITION:
		_client.seen = null  # The world has another history now, so what is queued of the old one must not count.
		for old: TerraneStep in shared.steps + [step]:
			if old and old.update:
				old.update.revision.number = 0
	if step and step.update:
		update = step.update
	if step and step.update and baked.is_empty():
		_client.note(update.revision)
	shared.seen = _client.seen
	shared.endpoint = _client.endpoint()
	connected = shared.connected
	held_bytes = shared.live_bytes + shared.dropped_bytes
	received_bytes = shared.received_bytes
	baked_weather = shared.weather
	shared.lock.unlock()
	_taken_bytes = kept_bytes + (step.dropped_bytes() if step else 0)
	error = null if connected else errors[-1] if errors else error
	for each in errors:
		failed.emit(each)
	return step


static func _can_send(settings: TerraneV1.ViewSettings) -> bool:
	var missing := settings.find_null() if settings else "the argument settings"
	if missing:
		push_error("Terrane: %s" % TerraneError.missing(missing))
	return missing.is_empty()
