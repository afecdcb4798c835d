@tool
extends EditorDock
# Works on the first TerraneWorld of the scene that is being edited.

const Names := preload("names.gd")

const _REFRESH_SECONDS := 0.25
const _CAMERA_HEIGHT := 40.0

var _world: TerraneWorld
var _descriptions: Array[TerraneV1.World]

var _add := _button("Add a TerraneWorld", _add_world)
var _form := VBoxContainer.new()
var _server := LineEdit.new()
var _token := LineEdit.new()
var _worlds := OptionButton.new()
var _preview := CheckButton.new()
var _status := Label.new()
var _names := Names.new()
var _radius := _metres(32, 512, 128)
var _backdrop := _metres(0, 16000, 2000)
var _save := _button("Save as a scene...", _ask_where_to_save)
var _files := EditorFileDialog.new()


func _init() -> void:
	title = "Terrane"
	name = title
	default_slot = EditorDock.DOCK_SLOT_RIGHT_UL
	_server.text_submitted.connect(_connect.unbind(1))
	_token.secret = true
	_token.placeholder_text = "Only if the server asks for one"
	_token.tooltip_text = "It is saved nowhere. Games that you run from this editor get it too."
	_worlds.fit_to_longest_item = false
	_worlds.item_selected.connect(_choose_world)
	_preview.text = "Preview in the viewport"
	_preview.clip_text = true
	_preview.toggled.connect(_show_preview)
	_status.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_radius.tooltip_text = "Around the editor's camera: full detail, collision and navigation."
	_backdrop.tooltip_text = "Coarser ground and trees reach this far, to be looked at."
	_files.file_mode = EditorFileDialog.FILE_MODE_SAVE_FILE
	_files.add_filter("*.scn", "Scene")
	_files.file_selected.connect(_save_region)
	for control: Control in [
		Names.row("Server", _server), Names.row("Token", _token), _button("Connect", _connect),
		Names.row("World", _worlds), _preview, _status, HSeparator.new(), _names, HSeparator.new(),
		Names.row("Radius", _radius), Names.row("Backdrop", _backdrop), _save
	]:
		_form.add_child(control)
	_form.size_flags_vertical = SIZE_EXPAND_FILL
	var timer := Timer.new()
	timer.autostart = true
	timer.wait_time = _REFRESH_SECONDS
	timer.timeout.connect(_refresh)
	var column := VBoxContainer.new()
	for node: Node in [_add, _form, _files, timer]:
		column.add_child(node)
	add_child(column)


func _refresh() -> void:
	if not is_instance_valid(_world) or not _world.is_inside_tree():
		_adopt(_find_world(EditorInterface.get_edited_scene_root()))
	_add.visible = _world == null
	_add.disabled = EditorInterface.get_edited_scene_root() == null
	_form.visible = _world != null
	if _world and _world.stream and not _save.disabled:
		var stream := _world.stream
		var megabytes := "%d MB loaded" % (stream.held_bytes >> 20)
		var progress := megabytes if _world.is_complete() else "%d tiles to come" % stream.update.pending
		_preview.text = "Preview (%s)" % (stream.error.message if stream.error else progress)


func _adopt(world: TerraneWorld) -> void:
	_world = world
	_descriptions.clear()
	_worlds.clear()
	_names.list(null, null)
	_save.disabled = false
	_token.text = ""
	_status.text = ""
	_preview.text = "Preview in the viewport"
	if world:
		_server.text = world.server
		_preview.set_pressed_no_signal(world.preview_camera != null)


func _add_world() -> void:
	var scene := EditorInterface.get_edited_scene_root()
	var world := TerraneWorld.new()
	world.name = "TerraneWorld"
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Add a TerraneWorld", UndoRedo.MERGE_DISABLE, scene)
	history.add_do_method(scene, &"add_child", world, true)
	history.add_do_property(world, &"owner", scene)
	history.add_do_reference(world)
	history.add_undo_method(scene, &"remove_child", world)
	history.commit_action()
	_refresh()


func _connect() -> void:
	var world := _world
	Names.change(world, &"server", _server.text.strip_edges())
	if _token.text:
		world.client.token = _token.text
		OS.set_environment("TERRANE_HTTP_SERVER", world.server)
		OS.set_environment("TERRANE_TOKEN", _token.text)
	_status.text = "Connecting..."
	var request := TerraneV1.ListWorldsRequest.new()
	request.page_size = 1000
	var reply := await world.client.list_worlds(request)
	if world != _world:
		return
	_status.text = reply.failure.message if reply.failure else ""
	_descriptions = reply.worlds
	_worlds.clear()
	for described in _descriptions:
		_worlds.add_item(described.name)
	var chosen := _descriptions.find_custom(func(each: TerraneV1.World) -> bool: return each.name == world.world)
	_worlds.select(0 if _descriptions and world.world.is_empty() else chosen)
	_names.list(world, _descriptions[_worlds.selected] if _worlds.selected >= 0 else null)


func _choose_world(index: int) -> void:
	Names.change(_world, &"world", _descriptions[index].name)
	_names.list(_world, _descriptions[index])
	if _world.preview_camera:
		_lift_camera()


func _show_preview(on: bool) -> void:
	_world.preview_camera = _camera() if on else null
	_preview.text = "Preview in the viewport"
	if on:
		_lift_camera()


# The editor's camera starts near height 0, which is under most ground.
func _lift_camera() -> void:
	var ground := await _world.questions.probe(_camera().global_position)
	_status.text = ground.failure.message if ground.failure else ""
	if ground.failure == null:
		var surface := ground.position.y + ground.details.water_depth
		if _camera().global_position.y < surface + 1:
			_camera().global_position.y = surface + _CAMERA_HEIGHT


func _ask_where_to_save() -> void:
	_files.current_file = "region.scn"
	_files.popup_file_dialog()


func _save_region(path: String) -> void:
	_save.disabled = true
	_status.text = "Fetching the region..."
	var region := TerraneRegion.new(_camera().global_position, _radius.value, _backdrop.value)
	var error := await region.save(_world, path)
	_save.disabled = false
	_status.text = error.message if error else "Saved %s, of %.1f MB." % [path, FileAccess.get_size(path) / 1e6]
	EditorInterface.get_resource_filesystem().update_file(path)


static func _camera() -> Camera3D:
	return EditorInterface.get_editor_viewport_3d().get_camera_3d()


static func _find_world(scene: Node) -> TerraneWorld:
	if scene == null or scene is TerraneWorld:
		return scene
	var worlds := scene.find_children("", "TerraneWorld")
	return worlds[0] if worlds else null


static func _button(text: String, pressed: Callable) -> Button:
	var button := Button.new()
	button.text = text
	button.pressed.connect(pressed)
	return button


static func _metres(least: float, most: float, value: float) -> SpinBox:
	var box := SpinBox.new()
	box.min_value = least
	box.max_value = most
	box.value = value
	box.suffix = "m"
	return box
