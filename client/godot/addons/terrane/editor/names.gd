@tool
extends ScrollContainer
# A slot for each name of a world, in which to drop a texture, a material or a scene. They fill in the palette.

var _rows := VBoxContainer.new()
var _world: TerraneWorld
var _pickers: Dictionary[Array, EditorResourcePicker]


func _init() -> void:
	size_flags_vertical = SIZE_EXPAND_FILL
	horizontal_scroll_mode = SCROLL_MODE_DISABLED
	_rows.size_flags_horizontal = SIZE_EXPAND_FILL
	add_child(_rows)
	EditorInterface.get_editor_undo_redo().version_changed.connect(_show_palette)


# With no description, it is empty.
func list(world: TerraneWorld, described: TerraneV1.World) -> void:
	_world = world
	_pickers.clear()
	for old in _rows.get_children():
		old.queue_free()
	if described:
		_add_slots("Surfaces", described.surfaces, &"surfaces", "BaseMaterial3D,Texture2D")
		_add_slots("Species", described.species, &"scenes", "PackedScene")
		_add_slots("Covers", described.covers, &"scenes", "PackedScene")
		_show_palette()


static func row(text: String, control: Control) -> Control:
	var label := Label.new()
	label.text = text
	label.clip_text = true
	label.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	label.size_flags_horizontal = SIZE_EXPAND_FILL
	control.size_flags_horizontal = SIZE_EXPAND_FILL
	control.size_flags_stretch_ratio = 1.7
	var box := HBoxContainer.new()
	box.add_child(label)
	box.add_child(control)
	return box


# Sets a property so that it can be undone, and so that the scene counts as changed.
static func change(world: TerraneWorld, property: StringName, value: Variant) -> void:
	if world.get(property) != value:
		var history := EditorInterface.get_editor_undo_redo()
		history.create_action("Set " + property, UndoRedo.MERGE_DISABLE, world)
		history.add_do_property(world, property, value)
		history.add_undo_property(world, property, world.get(property))
		history.commit_action()


func _add_slots(heading: String, items: Array, table: StringName, types: String) -> void:
	var label := Label.new()
	label.text = heading
	label.theme_type_variation = &"HeaderSmall"
	label.visible = not items.is_empty()
	_rows.add_child(label)
	for item: TerraneMessage in items:
		var key: String = item.get(&"name")
		var picker := EditorResourcePicker.new()
		picker.base_type = types
		picker.resource_changed.connect(_assign.bind(table, key))
		picker.resource_selected.connect(EditorInterface.edit_resource.unbind(1))
		_pickers[[table, key]] = picker
		_rows.add_child(row(key, picker))


func _show_palette() -> void:
	if not is_instance_valid(_world):
		return
	for slot in _pickers:
		var table: StringName = slot[0]
		var given: Dictionary = _world.palette.get(table) if _world.palette else {}
		_pickers[slot].edited_resource = given.get(slot[1])


func _assign(resource: Resource, table: StringName, key: String) -> void:
	if resource is Texture2D:
		var textured := StandardMaterial3D.new()
		textured.albedo_texture = resource
		resource = textured
	var palette := _world.palette if _world.palette else TerranePalette.new()
	var before: Dictionary = palette.get(table)
	var after := before.duplicate()
	if resource:
		after[key] = resource
	else:
		after.erase(key)
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Set the look of " + key, UndoRedo.MERGE_DISABLE, _world)
	history.add_do_property(palette, table, after)
	history.add_do_property(_world, &"palette", palette)
	history.add_undo_property(palette, table, before)
	history.add_undo_property(_world, &"palette", _world.palette)
	history.commit_action()
	_show_palette()
