@tool
extends RefCounted
# The changes to one group of feeds, on their way into the scene. Those that wait are merged, so a scene that falls
# behind makes no tile that has been dropped already.

# Of the tiles that it has yet to let go of.
var dropped_bytes := 0

var _begin: Callable
var _finish: Callable
var _waiting: TerraneStep
var _under_way: TerraneStep
var _jobs: Array[Callable]


# Both take a step. `begin` returns the jobs to do before `finish`.
func _init(begin: Callable, finish: Callable) -> void:
	_begin = begin
	_finish = finish


func drop(tile: TerraneTile, source: TerraneStep) -> void:
	_merge(source)
	if tile in _waiting.show:
		_waiting.show.erase(tile)
	else:
		_waiting.drop.append(tile)
		dropped_bytes += tile.bytes


func show(tile: TerraneTile, source: TerraneStep) -> void:
	_merge(source)
	_waiting.show.append(tile)


func is_idle() -> bool:
	return _waiting == null and _under_way == null


# Takes one short step. False if there was none to take.
func work() -> bool:
	if _jobs:
		var job: Callable = _jobs.pop_front()
		job.call()
	elif _under_way:
		var step := _under_way
		_under_way = null
		dropped_bytes -= step.dropped_bytes()
		_finish.call(step)
	elif _waiting:
		_under_way = _waiting
		_waiting = null
		_jobs = _begin.call(_under_way)
	else:
		return false
	return true


func _merge(source: TerraneStep) -> void:
	if _waiting == null:
		_waiting = TerraneStep.new()
		_waiting.world = source.world
		_waiting.update = TerraneV1.ViewUpdate.new()
	_waiting.update.edited = _waiting.update.edited or source.update.edited
