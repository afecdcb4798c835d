@tool
extends EditorPlugin
# Adds the dock. TerraneWorld itself works without this plugin.

const Dock := preload("dock.gd")

var _dock: Dock


func _enter_tree() -> void:
	_dock = Dock.new()
	add_dock(_dock)


func _exit_tree() -> void:
	remove_dock(_dock)
	_dock.free()
