@tool
extends RefCounted
# Asks for the light and air now and then, while the place or the time changes.

signal changed(report: TerraneV1.GetEnvironmentResponse)

const _MILLISECONDS := 1000
const _METRES := 50.0

var _client: TerraneClient
var _answered: TerraneV1.GetEnvironmentRequest
var _asking := false
var _next_time := 0


func _init(client: TerraneClient) -> void:
	_client = client


func advance(place: TerraneV1.Point, height: float, time: float) -> void:
	if _asking or Time.get_ticks_msec() < _next_time:
		return
	if _answered and _answered.time == time:
		var moved := Vector3(place.x - _answered.point.x, height - _answered.height, place.z - _answered.point.z)
		if moved.length() < _METRES:
			return
	var request := TerraneV1.GetEnvironmentRequest.new()
	request.point = place
	request.height = height
	request.time = time
	_asking = true
	var report := await _client.get_environment(request)
	_asking = false
	_next_time = Time.get_ticks_msec() + _MILLISECONDS
	if report.failure == null:
		_answered = request
		changed.emit(report)
