@tool
extends EditorPlugin
# Works the dock in the real editor, as the guide says to.

var _dock: Control


func _ready() -> void:
	RenderingServer.render_loop_enabled = false
	EditorInterface.get_editor_viewport_3d().disable_3d = true  # Thumbnails would draw it all the same.
	await _follow_the_guide(OS.get_environment("SERVER"), "grass", "res://red.png")
	get_tree().quit()


func _follow_the_guide(server: String, surface: String, texture: String) -> void:
	await _until(func() -> bool: return EditorInterface.get_edited_scene_root() != null)
	EditorInterface.set_plugin_enabled("terrane", true)
	_dock = get_tree().root.find_children("Terrane", "EditorDock", true, false)[0]
	_press("Add a TerraneWorld")
	var world: TerraneWorld = EditorInterface.get_edited_scene_root().get_node("TerraneWorld")
	world.view_distance = 200
	(_beside("Server") as LineEdit).text = server
	_press("Connect")
	var worlds := _beside("World") as OptionButton
	await _until(func() -> bool: return worlds.item_count > 0)
	worlds.item_selected.emit(worlds.item_count - 1)
	(_beside(surface) as EditorResourcePicker).resource_changed.emit(load(texture))
	_button("Preview").button_pressed = true
	await _until(world.is_complete)
	var camera := EditorInterface.get_editor_viewport_3d().get_camera_3d()
	await _until(func() -> bool: return camera.global_position.y > world.height_at(camera.global_position))
	var made := world.find_children("*", "", true, false).map(func(node: Node) -> String: return node.get_class())
	print("REPORT ", JSON.stringify(made))
	(_beside("Radius") as SpinBox).value = 64
	(_beside("Backdrop") as SpinBox).value = 300
	var files: EditorFileDialog = _dock.find_children("", "EditorFileDialog", true, false)[0]
	files.file_selected.emit("res://region.scn")
	await _until(func() -> bool: return not _button("Save").disabled)
	EditorInterface.save_scene()


func _until(condition: Callable) -> void:
	while not condition.call():
		await get_tree().process_frame


func _button(text: String) -> Button:
	var buttons := _dock.find_children("", "Button", true, false)
	return buttons.filter(func(button: Button) -> bool: return button.text.begins_with(text))[0]


func _press(text: String) -> void:
	_button(text).pressed.emit()


func _beside(text: String) -> Control:
	var labels := _dock.find_children("", "Label", true, false)
	var found: Label = labels.filter(func(label: Label) -> bool: return label.text == text)[0]
	return found.get_parent().get_child(1)
