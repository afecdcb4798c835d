extends "scenario.gd"
# The benchmark of scripts/bench-godot: a low flight in real time, with drawing, collision and navigation.

const _HEIGHT := 40.0
const _TENTHS := 10


# Two of these run just before and just after the add-on's nodes.
class Mark:
	extends Node

	var reached: Callable

	func _init(priority: int, on_reached: Callable) -> void:
		process_priority = priority
		process_physics_priority = priority
		reached = on_reached

	func _process(_delta: float) -> void:
		reached.call()

	func _physics_process(_delta: float) -> void:
		reached.call()


# Linux says here how long this thread has waited for a core, which is other programs' time and not the add-on's.
var _schedule := FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ)
# In this frame: the time by the clock, that without the waits, and how often the thread left its core.
var _spent: Vector3
var _started_at: PackedFloat64Array


func fly() -> void:
	var metres := _setting("TERRANE_FLIGHT_METRES", 20000)
	var speed := _setting("TERRANE_FLIGHT_SPEED", 100)
	var camera := Camera3D.new()
	camera.far = 20000
	world.drawing = TerraneWorld.Drawing.ALWAYS
	world.profile = OS.get_environment("TERRANE_FLIGHT_PROFILE")
	world.compact = not _setting("TERRANE_FLIGHT_PLAIN", 0)
	world.frame_budget = _setting("TERRANE_FLIGHT_BUDGET", world.frame_budget)
	root.add_child(Mark.new(-1000, _start))
	root.add_child(Mark.new(1000, _stop))
	await land(camera, -1000, 1500)
	await until(world.is_complete)
	var ticks := FileAccess.open("/proc/self/stat", FileAccess.READ).get_line().get_slice(")", 1).split_floats(" ")
	var first_view := [world.stream.received_bytes >> 20, (ticks[12] + ticks[13]) / 100]
	print("The first view took %d MB, and Godot has used %.1f s of CPU." % first_view)
	var heading := Vector3(0.6, 0, -0.8)
	camera.look_at(camera.position + heading)
	var by_clock := PackedFloat64Array()
	var on_core := PackedFloat64Array()
	var unbroken := PackedFloat64Array()
	var whole := PackedFloat64Array()
	var tenths: Array[String]
	var flown := 0.0
	var solid := 0
	var drawn := 0
	var before := _now()
	_spent = Vector3.ZERO
	while flown < metres:
		await process_frame
		by_clock.append(_spent.x)
		on_core.append(_spent.y)
		if _spent.z == 0:
			unbroken.append(_spent.x)
		_spent = Vector3.ZERO
		whole.append(_now()[2] - before[2])
		before = _now()
		flown += speed / 60
		camera.position += heading * speed / 60
		camera.position.y = lerpf(camera.position.y, maxf(world.height_at(camera.position), 0) + _HEIGHT, 0.05)
		solid += int(not cast(camera.position + Vector3.UP * 500, camera.position + Vector3.DOWN * 500).is_empty())
		drawn += int(_lod_drawn_under(camera.position) == 0)
		if flown >= metres * (tenths.size() + 1) / _TENTHS:
			tenths.append(_memory())
	print("Flew %d m at %d m/s, in %d frames. %.1f%% had collision below, and %.1f%% the finest ground." % [
		metres, speed, by_clock.size(), 100.0 * solid / by_clock.size(), 100.0 * drawn / by_clock.size()
	])
	print("The add-on, less its waits for a core: ", _summary(on_core))
	print("The add-on, by the clock:              ", _summary(by_clock))
	print("The add-on, in %5d unbroken frames:  " % unbroken.size(), _summary(unbroken))
	print("All of the main thread's CPU time:     ", _summary(whole))
	print("One tile the plain way, for scale:     %.2f ms" % _time_the_plain_way(256))
	print("Received %d MB. At each tenth of the way:\n%s" % [world.stream.received_bytes >> 20, "\n".join(tenths)])
	if failures:
		printerr(failures)


func _lod_drawn_under(at: Vector3) -> int:
	var place := world.to_map(at)
	var tile := world._stage.context.tiles.covering("height", place.x, place.z)
	return tile.lod if tile else -1


func _start() -> void:
	_started_at = _now()
	_started_at[0] = Time.get_ticks_usec() / 1e3  # The reading itself is not the add-on's time.


func _stop() -> void:
	var now := _now()
	var elapsed := now[0] - _started_at[0]
	_spent += Vector3(elapsed, elapsed - (now[1] - _started_at[1]), now[3] - _started_at[3])


# In milliseconds: the clock, this thread's waits for a core, and its CPU time. Then its turns on a core.
func _now() -> PackedFloat64Array:
	var clock := Time.get_ticks_usec()
	_schedule.seek_end()
	_schedule.seek(0)
	var figures := _schedule.get_buffer(80).get_string_from_ascii().split_floats(" ")
	# If the thread was set aside between the two readings, they do not belong together.
	if Time.get_ticks_usec() - clock > 200:
		return _now()
	return [clock / 1e3, figures[1] / 1e6, figures[0] / 1e6, figures[2]]


func _memory() -> String:
	var pages := FileAccess.open("/proc/self/statm", FileAccess.READ).get_line().split_floats(" ")[1]
	return "%6d MB resident, %4d MB of Godot's, %4d MB of tiles, %6d objects" % [
		pages / 256, OS.get_static_memory_usage() >> 20, world.stream.held_bytes >> 20,
		Performance.get_monitor(Performance.OBJECT_COUNT)
	]


static func _summary(milliseconds: PackedFloat64Array) -> String:
	milliseconds.sort()
	var at := func(share: float) -> float: return milliseconds[int(share * (milliseconds.size() - 1))]
	return "median %.2f ms, 99%% %.2f ms, 99.9%% %.2f ms, most %.2f ms" % [0.5, 0.99, 0.999, 1.0].map(at)


# What a script pays that makes a tile's mesh and height map on the main thread.
func _time_the_plain_way(cells: int) -> float:
	_spent = Vector3.ZERO
	_start()
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	var width := cells + 1
	var heights := PackedFloat32Array()
	for sample in width * width:
		heights.append(sin(sample))
		tool.add_vertex(Vector3(sample % width, heights[-1], floorf(sample / float(width))))
		if sample % width < cells and sample < cells * width:
			for corner: int in [0, 1, width, 1, width + 1, width]:
				tool.add_index(sample + corner)
	tool.generate_normals()
	tool.commit()
	var map := HeightMapShape3D.new()
	map.map_width = width
	map.map_depth = width
	map.map_data = heights
	_stop()
	return _spent.y


static func _setting(variable: String, otherwise: float) -> float:
	return OS.get_environment(variable).to_float() if OS.has_environment(variable) else otherwise
