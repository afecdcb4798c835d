@tool
extends RefCounted
# A stream's side that runs off the main thread: it keeps a socket open, reads what comes and queues the steps.

const DiskCache := preload("disk_cache.gd")
const Endpoint := preload("../api/endpoint.gd")
const Pump := preload("../api/pump.gd")
const ViewReader := preload("view_reader.gd")

const _REQUEST_MILLISECONDS := 50
# Requests are most of what a player on cached ground costs the server, so small moves wait longer.
const _SMALL_MOVE_MILLISECONDS := 1000
# In metres, and in metres a second.
const _SMALL_MOVE := 4.0
const _FIRST_PAUSE_MILLISECONDS := 100
const _LONGEST_PAUSE_MILLISECONDS := 3000


# What both threads use, under `lock`. A message is replaced, and never changed.
class Shared:
	var lock := Mutex.new()
	var endpoint: Endpoint
	var seen: TerraneV1.Revision
	var settings: TerraneV1.ViewSettings
	var viewers: Array[TerraneV1.Viewer]
	var sequence := 0
	var steps: Array[TerraneStep]
	var connected := false
	var errors: Array[TerraneError]
	var live_bytes := 0
	# Of tiles that the server has dropped, and the game still has.
	var dropped_bytes := 0
	var received_bytes := 0
	# That of a bake.
	var weather: TerraneV1.GetEnvironmentResponse


var shared := Shared.new()
var reader := ViewReader.new()
var prepare_world: Callable
var prepare_tile: Callable
var silence_milliseconds: int

var _socket: WebSocketPeer
var _endpoint: Endpoint
var _opened := false
var _sent_settings: TerraneV1.ViewSettings
var _sent_viewers: Array[TerraneV1.Viewer]
var _sent_sequence := 0
var _sent_time := 0
var _heard_time := 0
var _pinged := false
var _dial_time := 0
var _pause := _FIRST_PAUSE_MILLISECONDS


func step() -> Pump.Outcome:
	if _socket == null:
		if Time.get_ticks_msec() >= _dial_time:
			_dial()
		return Pump.Outcome.IDLE
	_socket.poll()
	if _socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		_send_news()
	if _socket.get_available_packet_count() > 0:
		var has_room := _has_room()
		if has_room:
			_receive()
		_heard_time = Time.get_ticks_msec()
		_pinged = false
		return Pump.Outcome.BUSY if has_room else Pump.Outcome.IDLE
	if _socket.get_ready_state() == WebSocketPeer.STATE_CLOSED:
		_hang_up(_why_closed())
	elif Time.get_ticks_msec() > _heard_time + silence_milliseconds:
		_hang_up(_endpoint.unreachable("has been silent for %.1f s" % (silence_milliseconds / 1000.0)))
	return Pump.Outcome.IDLE


func _dial() -> void:
	shared.lock.lock()
	_endpoint = shared.endpoint
	var viewers := shared.viewers
	shared.lock.unlock()
	if _endpoint.refusal:
		_hang_up(_endpoint.refusal)
		return
	_socket = WebSocketPeer.new()
	_socket.inbound_buffer_size = 1 << 22
	_socket.outbound_buffer_size = 1 << 23
	# A header would do, but not in a browser.
	var bearer := ["bearer." + _endpoint.token.uri_encode()] if _endpoint.token else []
	_socket.supported_protocols = ["terrane"] + bearer
	if viewers:
		_socket.handshake_headers = [Endpoint.region_header(viewers[0].position)]
	_socket.connect_to_url(_endpoint.socket_url("StreamService/StreamView"), _endpoint.tls)
	_opened = false
	_pinged = false
	_heard_time = Time.get_ticks_msec()


func _send_news() -> void:
	var now := Time.get_ticks_msec()
	if _opened and (now < _sent_time + _REQUEST_MILLISECONDS or _socket.get_current_outbound_buffered_amount() > 0):
		return
	if not _opened:
		_socket.set_no_delay(true)
	var request := _next_request(not _pinged and 3 * (now - _heard_time) > silence_milliseconds)
	if request:
		_socket.send(request.to_bytes())
		_pinged = _pinged or request.ping
		_sent_time = now


# Null if there is nothing to say.
func _next_request(ping: bool) -> TerraneV1.StreamViewRequest:
	shared.lock.lock()
	var settings := shared.settings
	var viewers := shared.viewers
	var sequence := shared.sequence
	var seen := shared.seen
	shared.lock.unlock()
	var can_wait := sequence == _sent_sequence or (settings == _sent_settings and _can_wait(viewers))
	if _opened and can_wait and not ping and not (reader.cache and reader.cache.has_losses()):
		return null
	var request := TerraneV1.StreamViewRequest.new() if _opened else _first_request(seen)
	request.settings = settings if settings != _sent_settings else null
	request.viewers = viewers
	request.sequence = sequence
	request.ping = ping
	if reader.cache:
		reader.cache.tell(request)
	_sent_settings = settings
	_sent_viewers = viewers
	_sent_sequence = sequence
	return request


func _can_wait(viewers: Array[TerraneV1.Viewer]) -> bool:
	if viewers.size() != _sent_viewers.size() or Time.get_ticks_msec() >= _sent_time + _SMALL_MOVE_MILLISECONDS:
		return false
	for i in viewers.size():
		var now := viewers[i]
		var sent := _sent_viewers[i]
		var climb := absf(now.height_above_ground - sent.height_above_ground)
		var is_near := _is_near(now.position, sent.position) and _is_near(now.velocity, sent.velocity)
		if not (is_near and climb < _SMALL_MOVE):
			return false
	return true


static func _is_near(a: TerraneV1.Point, b: TerraneV1.Point) -> bool:
	return Vector2(a.x - b.x, a.z - b.z).length() < _SMALL_MOVE if a and b else a == b


func _first_request(seen: TerraneV1.Revision) -> TerraneV1.StreamViewRequest:
	_opened = true
	_sent_settings = null
	if reader.cache:
		reader.cache.start_call()
	var request := reader.resume()
	request.at_least = seen
	return request


# The server's count leaves out the tiles that it has dropped and the game has yet to let go of.
func _has_room() -> bool:
	shared.lock.lock()
	var budget := shared.settings.budget_bytes
	var has_room := budget == 0 or shared.dropped_bytes == 0 or reader.bytes + shared.dropped_bytes < budget
	shared.lock.unlock()
	return has_room


func _receive() -> void:
	var message := _socket.get_packet()
	if _socket.was_string_packet():
		_hang_up(TerraneError.from_json(message.get_string_from_utf8(), _endpoint.server + " ended the stream"))
	else:
		_take(message)


func _take(message: PackedByteArray) -> void:
	var error := reader.read(message)
	if error:
		if reader.cache and reader.cache.has_losses():
			_pause = _FIRST_PAUSE_MILLISECONDS  # A damaged file is no reason to spare the server.
		_hang_up(error)
		return
	if reader.step and reader.step.update == null and prepare_world:
		reader.step.prepared = prepare_world.call(reader.world)
	if reader.tile and reader.tile.error == null and prepare_tile:
		reader.tile.prepared = prepare_tile.call(reader.tile)
	shared.lock.lock()
	shared.connected = true
	shared.received_bytes += message.size()
	shared.live_bytes = reader.bytes
	if reader.step:
		_queue(reader.step)
	shared.lock.unlock()
	if reader.step and reader.step.update:
		_pause = _FIRST_PAUSE_MILLISECONDS


func _queue(next: TerraneStep) -> void:
	var last: TerraneStep = shared.steps[-1] if shared.steps else null
	# Of those that change no tile, only the newest matters.
	if last and last.update and next.update and last.drop.is_empty() and last.show.is_empty():
		shared.steps.pop_back()
	shared.steps.append(next)
	shared.dropped_bytes += next.dropped_bytes()


# Godot forgets the frames that come together with the close, so the server's last word may be only in that.
func _why_closed() -> TerraneError:
	var code := _socket.get_close_code()
	if code > 4000:
		return TerraneError.new(code - 4000, _socket.get_close_reason())
	if _opened:
		return _endpoint.unreachable("closed the stream")
	var doubt := ", or its certificate is not trusted" if _endpoint.tls else ""
	return _endpoint.unreachable("cannot be reached, or refused the stream" + doubt)


func _hang_up(why: TerraneError) -> void:
	_socket = null
	shared.lock.lock()
	shared.connected = false
	shared.errors.append(why)
	shared.errors = shared.errors.slice(-8)
	shared.lock.unlock()
	# At random, so that a restarted server does not get all of its clients back at once.
	_dial_time = Time.get_ticks_msec() + randi_range(_pause >> 1, _pause)
	_pause = mini(2 * _pause, _LONGEST_PAUSE_MILLISECONDS)
