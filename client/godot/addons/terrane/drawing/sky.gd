@tool
extends Node3D
# The sun or moon, the sky and the fog, which glide to each report of the weather.

const Context := preload("../scene/context.gd")

const _GLIDE_SECONDS := 1.0
const _SUN_ENERGY := 1.4
# The Compatibility renderer adds the light that casts shadows to the finished picture, where it counts for far more.
const _COMPATIBILITY_SUN_ENERGY := 0.4
const _AMBIENT_ENERGY := 1.7
# Sunlight that the land throws back into the shade.
const _BOUNCE := Color(0.085, 0.075, 0.02)
# A true night is too dark to play in, so a full moon rises once the sun is this far down.
const _MOONRISE := 0.1
const _MOONLIGHT := Color(0.07, 0.1, 0.17)
# The report's fog is that at the viewer's height, but what is seen far off on a fair day stands in thinner air. So
# only this share of a light haze is drawn, and all of a mist.
const _HAZE_SHARE := 0.2
const _HAZE_DENSITY := 0.0008
const _MIST_DENSITY := 0.005

var _context: Context
var _sun := DirectionalLight3D.new()
var _environment := Environment.new()
var _material := ShaderMaterial.new()
var _report: TerraneV1.GetEnvironmentResponse
var _from: PackedVector3Array
var _to: PackedVector3Array
var _shown: PackedVector3Array
var _progress := 1.0


func _init(context: Context) -> void:
	name = "Sky"
	_context = context
	_material.shader = preload("shaders/sky.gdshader")
	_environment.background_mode = Environment.BG_SKY
	_environment.sky = Sky.new()
	_environment.sky.sky_material = _material
	_environment.sky.radiance_size = Sky.RADIANCE_SIZE_64
	_environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	_environment.ambient_light_color = Color.GRAY
	_environment.ambient_light_energy = _AMBIENT_ENERGY
	_environment.tonemap_mode = Environment.TONE_MAPPER_ACES
	_environment.tonemap_white = 6
	_environment.tonemap_exposure = 0.8
	_environment.ssao_enabled = RenderingServer.get_current_rendering_method() == "forward_plus"
	_environment.ssao_radius = 1.5
	_environment.ssao_intensity = 1.5
	_environment.fog_enabled = true
	_environment.fog_density = 0
	_environment.fog_sky_affect = 0
	var holder := WorldEnvironment.new()
	holder.environment = _environment
	add_child(holder)
	_sun.basis = Basis.looking_at(Vector3(-1, -2, -1))
	_sun.shadow_enabled = true
	var compatible := RenderingServer.get_current_rendering_method() == "gl_compatibility"
	_sun.light_energy = _COMPATIBILITY_SUN_ENERGY if compatible else _SUN_ENERGY
	_sun.directional_shadow_max_distance = 300
	_sun.directional_shadow_split_1 = 0.05
	_sun.directional_shadow_split_2 = 0.15
	_sun.directional_shadow_split_3 = 0.4
	add_child(_sun)


func _process(delta: float) -> void:
	if _context.weather != _report:
		_report = _context.weather
		_to = _values()
		_from = _shown if _shown else _to
		_progress = 0
	if _progress < 1:
		_progress = minf(_progress + delta / _GLIDE_SECONDS, 1)
		_shown = _to.duplicate()
		for index in _shown.size():
			_shown[index] = _from[index].lerp(_shown[index], _progress)
		_show(_shown[0].normalized(), _shown.slice(1, 6), _shown[6].x, _shown[6].y)


func _values() -> PackedVector3Array:
	var towards_sun := _report.sun_direction
	var is_night := towards_sun.y < -_MOONRISE
	var direction := Vector3(towards_sun.x, towards_sun.y, towards_sun.z)
	var values := PackedVector3Array([-direction if is_night else direction])
	var moon := _MOONLIGHT * smoothstep(_MOONRISE, 2 * _MOONRISE, -direction.y)
	var glow := _MOONLIGHT * (0.3 * smoothstep(-_MOONRISE, _MOONRISE, -direction.y))
	var sun := _linear(_report.sun_color) + moon
	var ambient := _linear(_report.ambient) + sun * _BOUNCE + glow
	var zenith := _linear(_report.sky_zenith)
	var haze := _linear(_report.fog_color).lerp(zenith, 0.4)  # Distance turns things blue.
	for light: Color in [sun, ambient, zenith + glow / 4, _linear(_report.sky_horizon) + glow / 2, haze + glow / 3]:
		var srgb := light.linear_to_srgb()
		values.append(Vector3(srgb.r, srgb.g, srgb.b))
	var share := lerpf(_HAZE_SHARE, 1, smoothstep(_HAZE_DENSITY, _MIST_DENSITY, _report.fog_density))
	values.append(Vector3(share * _report.fog_density, _report.cloud, 0))
	return values


func _show(sun_direction: Vector3, lights: PackedVector3Array, fog_density: float, cloud: float) -> void:
	_sun.basis = Basis.looking_at(-sun_direction, Vector3.FORWARD if absf(sun_direction.y) > 0.99 else Vector3.UP)
	_sun.light_color = _color(lights[0])
	_sun.visible = lights[0].length() > 0.01
	_environment.ambient_light_color = _color(lights[1])
	_environment.fog_light_color = _color(lights[4])
	_environment.fog_density = fog_density
	_material.set_shader_parameter(&"sun_direction", sun_direction)
	_material.set_shader_parameter(&"sun_color", lights[0])
	_material.set_shader_parameter(&"zenith", lights[2])
	_material.set_shader_parameter(&"horizon", lights[3])
	_material.set_shader_parameter(&"haze", lights[4])
	_material.set_shader_parameter(&"cloud", cloud)
	_material.set_shader_parameter(&"cloud_offset", Vector2(fposmod(40 * _report.time, 4096), 0))


static func _color(values: Vector3) -> Color:
	return Color(values.x, values.y, values.z)


static func _linear(light: TerraneV1.Light) -> Color:
	return Color(light.red, light.green, light.blue)
