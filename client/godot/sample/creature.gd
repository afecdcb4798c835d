extends CharacterBody3D
## Follows the nearest player. It is plain Godot navigation, over the regions that TerraneWorld keeps around it.

const SPEED := 4.0
const HOP := 4.0
const THINKING_FRAMES := 30

@onready var _agent: NavigationAgent3D = $Agent


func _ready() -> void:
	set_physics_process(is_multiplayer_authority())


func _physics_process(delta: float) -> void:
	if Engine.get_physics_frames() % THINKING_FRAMES == 0:
		_agent.target_position = _nearest_player()
	var heading := Vector3.ZERO
	if not _agent.is_navigation_finished():
		heading = (_agent.get_next_path_position() - global_position).slide(Vector3.UP).normalized()
	if heading:
		rotation.y = lerp_angle(rotation.y, atan2(-heading.x, -heading.z), 8 * delta)
	var rise := velocity.y + get_gravity().y * delta
	if is_on_floor():
		rise = HOP if is_on_wall() else 0.0  # The navmesh leads up low steps, such as the side of a bridge.
	velocity = heading * SPEED + rise * Vector3.UP
	move_and_slide()


func _nearest_player() -> Vector3:
	var nearest := Vector3.INF
	for player: Node3D in get_tree().get_nodes_in_group(&"players"):
		if global_position.distance_to(player.global_position) < global_position.distance_to(nearest):
			nearest = player.global_position
	return nearest if nearest.is_finite() else global_position
