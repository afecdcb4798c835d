extends SceneTree
# Loads every script, shader and scene of the project, whose warnings are errors, and the scripts beside this one.
# Godot prints what it finds.

const _WIDEST_LINE := 120
const _GENERATED := "# Written by"


class Tally:
	extends Logger

	var faults := 0

	func _log_error(
		_function: String, _file: String, _line: int, _code: String, _rationale: String, _notify: bool, _type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		faults += 1


var _tally := Tally.new()


func _init() -> void:
	OS.add_logger(_tally)
	var own: Script = get_script()
	for folder: String in ["res://", own.resource_path.get_base_dir()]:
		_check(folder)
	OS.remove_logger(_tally)
	quit(1 if _tally.faults else 0)


func _check(folder: String) -> void:
	for name in DirAccess.get_directories_at(folder):
		_check(folder.path_join(name))
	for name in DirAccess.get_files_at(folder):
		var path := folder.path_join(name)
		if name.get_extension() in ["gd", "gdshader", "tscn"]:
			var loaded := load(path)
			if loaded is Shader:
				(loaded as Shader).get_shader_uniform_list()  # It is not compiled before.
		if name.get_extension() in ["gd", "gdshader", "gdshaderinc"]:
			_check_widths(path, FileAccess.get_file_as_string(path))


func _check_widths(path: String, text: String) -> void:
	var lines := text.replace("\t", "    ").split("\n")
	for index in 0 if text.begins_with(_GENERATED) else lines.size():
		if lines[index].length() > _WIDEST_LINE:
			printerr("%s:%d is wider than %d columns" % [path, index + 1, _WIDEST_LINE])
			_tally.faults += 1
