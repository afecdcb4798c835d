@tool
extends RefCounted
# One call over HTTP, from encoding to decoding, as steps for a Pump. It follows no redirect.

const Endpoint := preload("endpoint.gd")
const Pump := preload("pump.gd")
const Wire := preload("wire.gd")

enum Replies { ONE, JOINED, EACH }

const _CONNECT_MILLISECONDS := 10_000

# When it is done, it has either.
var replies: Array[TerraneMessage]
var error: TerraneError

var _http: HTTPClient
var _endpoint: Endpoint
var _method: String
var _request: PackedByteArray
var _reply_class: GDScript
var _form: Replies
var _headers := PackedStringArray(["Content-Type: application/x-protobuf"])
var _started := Time.get_ticks_msec()
var _deadline: int
var _dialled := false
var _sent := false
var _body := PackedByteArray()


# `http` is new, or connected to this endpoint.
func _init(http: HTTPClient, endpoint: Endpoint, method: String, request: TerraneMessage, seconds: float) -> void:
	_http = http
	_http.read_chunk_size = 1 << 18
	_endpoint = endpoint
	_method = method
	_request = request.to_bytes()
	_deadline = _started + int(1000 * seconds)
	if endpoint.token:
		_headers.append("Authorization: Bearer " + endpoint.token)
	for field: StringName in [&"point", &"from", &"near"]:
		if request.get(field) is TerraneV1.Point:
			var place: TerraneV1.Point = request.get(field)
			_headers.append(Endpoint.region_header(place))


func expect(reply_class: GDScript, form: Replies) -> void:
	_reply_class = reply_class
	_form = form


func step() -> Pump.Outcome:
	if Time.get_ticks_msec() > _deadline:
		return _fail(TerraneError.new(TerraneError.Code.DEADLINE_EXCEEDED, _endpoint.server + " gave no reply in time"))
	if _http.get_status() != HTTPClient.STATUS_DISCONNECTED:
		_http.poll()
	if not _sent:
		return _send()
	match _http.get_status():
		HTTPClient.STATUS_REQUESTING:
			return Pump.Outcome.IDLE
		HTTPClient.STATUS_BODY:
			var chunk := _http.read_response_body_chunk()
			_body.append_array(chunk)
			if _http.get_status() == HTTPClient.STATUS_BODY:
				return Pump.Outcome.BUSY if chunk else Pump.Outcome.IDLE
	if _http.get_status() != HTTPClient.STATUS_CONNECTED:
		return _fail(_endpoint.unreachable("closed the connection"))
	return _finish()


func _send() -> Pump.Outcome:
	match _http.get_status():
		HTTPClient.STATUS_CONNECTED:
			_sent = true
			_http.request_raw(HTTPClient.METHOD_POST, _endpoint.path_of(_method), _headers, _request)
		HTTPClient.STATUS_RESOLVING, HTTPClient.STATUS_CONNECTING:
			if Time.get_ticks_msec() > _started + _CONNECT_MILLISECONDS:
				return _fail(_endpoint.unreachable("does not answer"))
		HTTPClient.STATUS_TLS_HANDSHAKE_ERROR:
			return _fail(_endpoint.unreachable("does not speak TLS, or its certificate is not trusted"))
		_:
			if _dialled:
				return _fail(_endpoint.unreachable("cannot be reached"))
			_dialled = true
			_http.connect_to_host(_endpoint.host, _endpoint.port, _endpoint.tls)
	return Pump.Outcome.IDLE


func _finish() -> Pump.Outcome:
	var status := _http.get_response_code()
	if status != HTTPClient.RESPONSE_OK:
		var otherwise := "%s answered with HTTP status %d" % [_endpoint.server, status]
		return _fail(TerraneError.from_json(_body.get_string_from_utf8(), otherwise))
	var wire := Wire.new(_body)
	while replies.is_empty() or (_form != Replies.ONE and wire.has_more()):
		if replies.is_empty() or _form == Replies.EACH:
			replies.append(_reply_class.new())
		if not replies[-1].read(_body if _form == Replies.ONE else wire.sized()) or not wire.sound:
			return _fail(TerraneError.broken("a damaged reply"))
	return Pump.Outcome.DONE


func _fail(why: TerraneError) -> Pump.Outcome:
	error = why
	_http.close()
	return Pump.Outcome.DONE
