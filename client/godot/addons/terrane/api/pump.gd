@tool
extends RefCounted
# Calls a function again and again until it is done: on a thread of its own, or from `turn` on the Web, where only the
# main thread has the network.

enum Outcome { BUSY, IDLE, DONE }

const _IDLE_MILLISECONDS := 2
const _TURN_MICROSECONDS := 4000

static var threaded := not OS.has_feature("web")

var _step: Callable
var _thread: Thread
var _stopping := false


# `step` returns an Outcome.
func _init(step: Callable) -> void:
	_step = step
	if threaded:
		_thread = Thread.new()
		_thread.start(_run, Thread.PRIORITY_LOW)


# Call it every frame. False once the work is done.
func turn() -> bool:
	if _thread:
		return _thread.is_alive()
	var end := Time.get_ticks_usec() + _TURN_MICROSECONDS
	var outcome: Outcome = _step.call()
	while outcome == Outcome.BUSY and Time.get_ticks_usec() < end:
		outcome = _step.call()
	return outcome != Outcome.DONE


# Waits for the step that is under way. It must be called, even when the work is done.
func stop() -> void:
	_stopping = true
	if _thread and _thread.is_started():
		_thread.wait_to_finish()


func _run() -> void:
	while not _stopping:
		var outcome: Outcome = _step.call()
		if outcome == Outcome.DONE:
			return
		if outcome == Outcome.IDLE:
			OS.delay_msec(_IDLE_MILLISECONDS)
