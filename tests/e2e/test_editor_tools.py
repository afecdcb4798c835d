"""Brushes, images, exports, explanations and walking, in the browser."""

import io
import tomllib
import zipfile

import numpy as np
import pytest
from callers import ADMIN, WITH_TOKENS, Caller
from harness import HILLS, add, cli, error_of, eventually
from meadow import (LINK, MEADOW, published_edits, published_ground, published_height, published_recipe, put, revision,
                    run_in_node)
from osgeo import gdal, osr
from PIL import Image
from selenium.webdriver import Keys

WOODS = MEADOW + """
[[species]]
name = "oak"
density = 1e-6
crown = 4

[[species]]
name = "edelweiss"
where = { height = [50, inf] }
"""


@pytest.fixture
def editor(page):
    page["#edit"].click()
    return page


def pick(page, tool, choice):
    page[f"#tool-{tool}"].click()
    page[f"#brush [value='{choice}']"].click()


def surface_weights(server, x, z):
    return list(Caller(server)("Probe", points=[{"x": x, "z": z}]).probes[0].surface_weights)


def count(server, species):
    return len(cli(server, "find", "--species", species, "--near", "0,0", "--within", 400))


def mask_at(server, name, x, z):
    return server.get("mask", x // 128, z // 128, mask=name)[0].part.values[z % 128 // 4 * 33 + x % 128 // 4]


def test_a_brush_shows_before_the_server_has_it_and_then_looks_the_same(editor, meadow):
    flat = editor.picture()
    pick(editor, "sculpt", "raise")
    editor.stroke((-40, 0), (0, 0), until=lambda: np.abs(editor.picture() - flat)[:, 90:400].max() > 20)
    editor.settle()
    pick(editor, "paint", "raised")
    before = editor.share("r")
    seen = []
    editor.stroke((-200, 80), (-60, 80), until=lambda: seen.append(editor.share("r")) or
                  (seen[-1] > before + 0.01 and seen[-2:] == [seen[-1]] * 2))
    editor.settle()
    assert editor.share("r") == pytest.approx(seen[-1], rel=0.15) and revision(meadow) == 1
    editor.publish()
    assert published_height(meadow) > 11 and surface_weights(meadow, -80, 90) == [0, 255]
    assert editor.errors() == []


def test_sculpting_raises_lowers_smooths_and_flattens_live(editor, other, meadow, tmp_path):
    put(meadow, tmp_path, MEADOW + '[[height]]\ntype = "noise"\nwavelength = 16\noctaves = 1\namplitude = 3')
    editor["#live"].click()
    editor.settle()
    rough = published_ground(meadow)
    middle = np.s_[30:35, 30:35]

    def sculpted(choice):
        pick(editor, "sculpt", choice)
        editor["#brush-strength"].send_keys(Keys.END)
        editor.stroke((0, 0), (-20, 0), (20, 0), (-20, 0), (20, 0))
        eventually(lambda: published_edits(meadow))
        ground = published_ground(meadow)
        if choice == "raise":
            eventually(lambda: other.share("r") > 0)
        editor["#undo"].click()
        eventually(lambda: not published_edits(meadow))
        editor.settle()
        assert np.array_equal(ground[:, :10], rough[:, :10])
        return ground[middle]

    assert (sculpted("raise") > rough[middle] + 2).all()
    assert (sculpted("lower") < rough[middle] - 2).all()
    assert np.ptp(sculpted("flatten")) < 0.1 * np.ptp(rough[middle])
    smoothed = sculpted("smooth")
    assert smoothed.std() < 0.4 * rough[middle].std() and abs(smoothed.mean() - rough[middle].mean()) < 0.5


def test_a_road_over_sculpted_ground_is_laid_on_it_and_keeps_its_handles(editor, meadow):
    pick(editor, "sculpt", "raise")
    editor.stroke((-20, 0), (20, 0), (-20, 0), (20, 0))
    editor["#tool-road"].click()
    for right in (-150, 150):
        editor.click_ground(right, 0)
    editor.mouse().send_keys(Keys.ENTER).perform()
    editor["[data-key=width] [type=number]"].send_keys(Keys.CONTROL, "a", Keys.NULL, "24\t")
    editor.publish()
    assert published_recipe(meadow) == MEADOW and published_height(meadow) > 10.1
    assert [edit["kind"] for edit in published_edits(meadow)] == ["patch", "height.path"]
    assert np.ptp(published_ground(meadow)[30:35, 32]) < 0.1
    editor.select_item("road")
    eventually(lambda: len(editor.all("#markers .move")) == 2)


def test_a_tunnel_is_dug_and_then_dug_on_by_a_walker(editor, meadow):
    editor["#tool-tunnel"].click()
    for right in (-60, 60):
        editor.click_ground(right, 0)
    editor.mouse().send_keys(Keys.ENTER).perform()
    editor.publish()
    assert [edit["kind"] for edit in published_edits(meadow)] == ["carve"]
    editor["#live"].click()
    editor["#tool-walk"].click()
    editor.click_ground(0, 0)
    editor.mouse().send_keys("t").perform()
    eventually(lambda: len(published_edits(meadow)) == 2)
    editor.settle()
    assert editor.errors() == []


def test_plants_are_painted_and_erased(editor, meadow, tmp_path):
    put(meadow, tmp_path, WOODS)
    pick(editor, "plant", "oak")
    editor.stroke((-200, 0), (0, 0))
    editor.publish()
    planted = count(meadow, "oak")
    assert planted > 30 and planted == len(published_edits(meadow))
    editor["#live"].click()
    editor["#brush-erase"].click()
    editor.stroke((-100, 0), (0, 0))
    eventually(lambda: 0.2 * planted < count(meadow, "oak") < 0.7 * planted)


def test_a_mask_is_painted_erased_and_used(editor, meadow):
    editor["#tool-mask"].click()
    editor["#brush-add"].click()
    editor["#brush [aria-pressed=true]"]
    name = tomllib.loads(editor.recipe())["mask"][1]["name"]
    editor.stroke((-200, 0), (0, 0), until=lambda: editor.share("r") > 0.01)
    editor.select_item("raised")
    editor.choose("[data-key=where] select", name)
    eventually(lambda: len(set(tomllib.loads(editor.recipe())["mask"][1]["image"]["size"])) == 2)
    editor.publish()
    assert [mask_at(meadow, name, *place) for place in [(0, 0), (-100, 0), (0, 60)]] == [255, 255, 0]
    assert surface_weights(meadow, 0, 0) == [0, 255]

    # From a browser that has not the picture, and live, beside a draft that must stay one.
    editor.open(editor.driver.current_url)
    editor["#edit"].click()
    editor["#toml"].send_keys("# Mine")
    editor["#live"].click()
    pick(editor, "mask", name)
    editor["#brush-erase"].click()
    editor.stroke((0, -40), (0, 40))
    eventually(lambda: mask_at(meadow, name, 0, 0) == 0)
    assert mask_at(meadow, name, -100, 0) == 255 and "# Mine" not in published_recipe(meadow)
    editor["#undo"].click()
    eventually(lambda: mask_at(meadow, name, 0, 0) == 255)


def test_painting_on_a_picture_keeps_the_rest_of_it():
    run_in_node("mask_image")


def test_a_dropped_picture_becomes_a_stamp_with_a_thumbnail_and_is_replaced(editor, meadow, tmp_path):
    bump = np.outer(np.hanning(65), np.hanning(65))
    Image.fromarray(np.uint16(bump * 65535)).save(tmp_path / "my bump.png")
    editor.drop(tmp_path / "my bump.png")
    assert "65 × 65 pixels" in editor.answer("Stamp")
    eventually(lambda: len(editor.layers()) == 2)
    editor["#tool-stamp"].click()
    eventually(lambda: len(editor.all("#stamps canvas")) == 11)
    thumbnails = editor.run("return [...document.querySelectorAll('#stamps canvas')].map((one) => one.toDataURL())")
    assert len(set(thumbnails)) == 11
    editor.stamp("my bump.png", -200, -60)
    editor.publish()
    for stamp in editor.layers()[1:]:
        assert published_height(meadow, *stamp["center"]) == pytest.approx(10 + stamp["height"], rel=0.05)

    Image.fromarray(np.uint16(bump * 30000)).save(tmp_path / "my bump.png")
    editor["#files"].send_keys(str(tmp_path / "my bump.png"))
    editor.answer("Replace it")
    editor.publish()
    assert published_height(meadow, *stamp["center"]) < 10 + stamp["height"] / 2


def test_a_file_that_needs_a_key_says_so_and_takes_it(editor, meadow, tmp_path):
    np.full((9, 33), 40000, "<u2").tofile(tmp_path / "strip.r16")
    editor.drop(tmp_path / "strip.r16")
    eventually(lambda: "pixels" in editor["dialog .error"].text)
    editor["dialog [data-key=pixels] input"].send_keys("33, 9\t")
    editor["dialog canvas"]
    editor.answer("Stamp")
    eventually(lambda: editor.layers()[-1].get("pixels") == [33, 9])


def test_an_elevation_file_becomes_a_world_of_its_own_size(page, meadow, tmp_path):
    file = gdal.GetDriverByName("GTiff").Create(str(tmp_path / "peak.tif"), 41, 31, 1, gdal.GDT_Float32)
    system = osr.SpatialReference()
    system.ImportFromEPSG(32610)
    file.SetSpatialRef(system)
    file.SetGeoTransform([500000, 10, 0, 5000000, 0, -10])
    file.GetRasterBand(1).WriteArray(900 + 80 * np.outer(np.hanning(31), np.hanning(41)))
    file = None
    page.drop(tmp_path / "peak.tif")
    assert "0.4 × 0.3 km, from about 900 to 980 m" in page.answer("New world")
    page.answer("Create")
    eventually(lambda: page.driver.title.startswith("peak"))
    page.driver.get("about:blank")
    assert tomllib.loads(published_recipe(meadow, "peak"))["bounds"] == [[-200, -150], [200, 150]]
    # A new world gets a random seed, and its erosion takes up to 6 m off the summit.
    assert 970 < published_height(meadow, world="peak") < 983


def test_tiles_are_joined_and_a_sidecar_is_refused(page, meadow, tmp_path):
    for index in range(2):
        file = gdal.GetDriverByName("GTiff").Create(str(tmp_path / f"{index}.tif"), 21, 31, 1, gdal.GDT_Float32)
        file.SetProjection("EPSG:32610")
        file.SetGeoTransform([500000 + 210 * index, 10, 0, 5000000, 0, -10])
        file.GetRasterBand(1).Fill(900 + 50 * index)
        file = None
    (tmp_path / "0.tfw").write_text("10\n0\n0\n-10\n5\n5\n")
    page["#files"].send_keys(f"{tmp_path}/0.tif\n{tmp_path}/0.tfw")
    eventually(lambda: "terrane world put" in page["#notice"].text)
    assert page.all("dialog[open]") == []
    page["#files"].send_keys(f"{tmp_path}/1.tif\n{tmp_path}/0.tif")
    page.answer("Join them")
    assert "0.41 × 0.3 km, from about 900 to 950 m" in page.answer("Cancel")


def test_a_splat_map_a_mask_and_a_texture_are_dropped(editor, meadow, tmp_path):
    put(meadow, tmp_path, "bounds = [[-100, -100], [100, 100]]\n" + MEADOW +
        '[[surface]]\nname = "sand"\nwhere = { height = [99, 100] }')
    # Half and half in the west, where alpha is 0, and only alpha in the east.
    splat = np.uint8([[[128, 127, 0, 0], [0, 0, 0, 255]]]).repeat(16, 0).repeat(8, 1)
    Image.fromarray(splat).save(tmp_path / "splat.png")
    Image.fromarray(np.uint8([[255], [0]]).repeat(8, 0).repeat(16, 1)).save(tmp_path / "north.png")
    eventually(lambda: "sand" in editor["#items"].text)
    editor.settle()
    editor.drop(tmp_path / "splat.png")
    editor.answer("Splat map")
    for channel, surface in [("red", "sand"), ("green", "raised"), ("alpha", "sand")]:
        editor.choose(f"#splat-{channel}", surface)
    editor.answer("Paint them")
    eventually(lambda: "splat alpha" in editor.recipe())
    editor.drop(tmp_path / "north.png")
    editor.answer("Mask")
    eventually(lambda: editor["#legend"].text.startswith("north"))
    editor.drop(tmp_path / "north.png")
    editor.answer("Texture")
    editor.answer("Use it")
    editor.publish()
    assert surface_weights(meadow, -60, 0) == pytest.approx([0, 127, 128], abs=2)
    assert surface_weights(meadow, 60, 0) == [0, 0, 255] and surface_weights(meadow, 160, 0) == [255, 0, 0]
    assert [mask_at(meadow, "north", 0, z) for z in (-60, 60)] == [255, 0]
    assert Caller(meadow)("GetWorld").world.surfaces[0].texture == "north.png"


def test_readers_get_textures_and_only_admins_other_images(serve, tmp_path):
    random = np.random.default_rng(1)
    for name in ("ground", "moss"):
        Image.fromarray(np.uint8(random.integers(0, 255, (1100, 1100)))).save(tmp_path / f"{name}.png")
    (tmp_path / "a.toml").write_text('name = "a"\nheight = [{ type = "stamp", image = "ground.png" }]\n'
                                     'surface = [{ name = "moss", texture = "moss.png", normal_texture = "no.png" }]')
    admin = Caller(serve("--world", tmp_path / "a.toml", env=WITH_TOKENS), ADMIN)
    reader = admin.mint(a="read")
    for caller, name in [(reader, "moss.png"), (admin, "ground.png")]:
        pieces = caller.all("GetImage", path=name)
        assert len(pieces) == 2 and b"".join(piece.data for piece in pieces) == (tmp_path / name).read_bytes()
        assert [piece.data for piece in caller.all("GetImage", path=name, unless_sha256=pieces[0].sha256)] == [b""]
    for caller, name in [(reader, "ground.png"), (admin, "no.png")]:
        assert error_of(lambda: caller.all("GetImage", path=name))[0] == "NOT_FOUND"


def test_the_draft_is_exported_as_the_command_line_would(editor, meadow, tmp_path):
    editor.stamp("mountain")
    editor.settle()
    editor["#tool-export"].click()
    editor.choose("#export-format", "geotiff")
    editor.stroke((-100, -60), (60, 80))
    with zipfile.ZipFile(editor.download("#export-start")) as archive:
        archive.extractall(tmp_path / "page")
    exported = gdal.Open(str(tmp_path / "page/height.tif"))
    west, spacing, _, north, _, _ = exported.GetGeoTransform()
    heights = exported.ReadAsArray()
    assert 20 < min(heights.shape) < 80 and published_height(meadow) == 10
    editor.publish()
    assert heights[round((north - spacing / 2) / spacing), round((-west - spacing / 2) / spacing)] == \
        pytest.approx(published_height(meadow), abs=1e-3)
    assert heights.max() > 30


@pytest.mark.parametrize("kind", ["unity", "unreal", "godot", "gltf", "geotiff", "detour"])
def test_the_server_exports_the_same_files_as_the_command_line(hills, kind, tmp_path):
    cli(hills, "export", "--for", kind, "-o", tmp_path)
    files = {}
    for piece in Caller(hills).all("ExportRegion", format=kind):
        files.setdefault(piece.name, io.BytesIO()).write(piece.data)
    assert {name: file.getvalue() for name, file in files.items()} == \
        {path.name: path.read_bytes() for path in tmp_path.iterdir()}


def test_an_export_that_cannot_be_made_is_refused_and_leaves_nothing(serve, tmp_path):
    caller = Caller(serve(recipes=[HILLS], env={"TMPDIR": str(tmp_path)}))
    for fields, code, words in [({"format": "maya"}, "INVALID_ARGUMENT", "unity, unreal"),
                                ({"area": {"max": {"x": 5000, "z": 9}}}, "INVALID_ARGUMENT", "4097"),
                                ({"area": {"max": {"x": float("nan"), "z": 9}}}, "INVALID_ARGUMENT", "area"),
                                ({"area": {"max": {"x": 1e300, "z": 9}}}, "OUT_OF_RANGE", ""),
                                ({"lod": 99}, "INVALID_ARGUMENT", "99"),
                                ({"profile": "toaster"}, "NOT_FOUND", "toaster")]:
        found, message = error_of(lambda: caller.all("ExportRegion", **{"format": "unity", **fields}))
        assert found == code and words in message, fields
        eventually(lambda: not any(tmp_path.iterdir()))


def test_it_says_why_a_species_does_not_grow_and_follows_the_draft(editor, meadow, tmp_path):
    def row(name):
        return editor.run("""return [...document.querySelectorAll("#explanation summary")]
                                 .map((row) => row.textContent).find((text) => text.startsWith(arguments[0]))""", name)

    put(meadow, tmp_path, WOODS)
    eventually(lambda: editor.recipe() == WOODS)
    editor.settle()
    editor["#tool-explain"].click()
    editor.click_ground(-50)
    eventually(lambda: row("edelweiss") == "edelweisswhere.height is 10 m0%")
    assert row("grass") == "grass100%"
    editor.set_recipe(WOODS.replace("height = 10 ", "height = 60 "))
    eventually(lambda: row("edelweiss") == "edelweiss100%" and "under raised" in row("grass"))


def test_a_walker_keeps_to_the_agents_rules():
    run_in_node("walker")


def test_walking_is_at_eye_level_up_a_ramp_and_stops_at_a_wall(pages, meadow):
    add(meadow, '[[platform]]\ncenter = [0, -4]\nsize = [6, 30]\ntop = 11\nyaw = -90\nslope = 18.4\n'
                '[[platform]]\ncenter = [0, -12]\nsize = [30, 10]\ntop = 12\n'
                '[[obstacle]]\ncenter = [0, -11]\nsize = [30, 2]\nheight = 9')
    page = pages[0]
    with page.window(500, 420):
        page.open(f"http://{meadow.http_address}/" + LINK.replace("0,260,300&look=0,-39.8", "0,30,2&look=0,-90"))
        page["#tool-walk"].click()
        page.click_ground()
        eventually(lambda: page.eye()[1] == 11.7)
        page.hold("w", until=lambda: page.eye()[2] < -9.4 and page.is_calm())
        assert list(page.eye()[1:]) == [13.7, -9.5]


def test_a_village_is_added_moved_and_forbidden(editor, meadow, tmp_path):
    def published():
        editor.publish()
        found = cli(meadow, "find", "--kind", "settlement", "--near", "0,0")
        return [(one["name"], one["x"], one["z"]) for one in found]

    editor["#tool-village"].click()
    editor["#villages [value=hamlet]"].click()
    editor.click_ground()
    [(name, x, z)] = published()
    assert np.hypot(x, z) < 5 and tomllib.loads(editor.recipe())["roads"] == {}
    eventually(lambda: editor["#names"].text == name)
    editor.drag("#markers .move", 100, 0)
    assert 50 < published()[0][1] < 120

    # One that the land chose keeps its name when it is moved.
    put(meadow, tmp_path, MEADOW + '[[settlement]]\nname = "camp"\nspacing = 1000\nwhere.circle.radius = 80\n')
    eventually(lambda: editor["#names"].text.endswith("Camp"))
    [camp] = cli(meadow, "find", "--kind", "settlement", "--near", "0,0")
    editor["#tool-village"].click()
    editor.drag("#markers :not(.handles) > .move", -100, 0)
    [(name, x, _)] = published()
    assert name == camp["name"] and x < camp["x"] - 40
    editor.settle()
    editor["#tool-village"].click()
    editor["#villages [value=forbid]"].click()
    editor.drag("#markers .forbid", 0, 0)
    assert published() == [] and editor.errors() == []


def test_the_opening_view_shows_a_village_and_its_bridge(pages, vale):
    page = pages[0]
    page.open(f"http://{vale.http_address}/#detail=low")
    eventually(lambda: "at" in page.link() and "Weston" in page["#names"].text)
    heading, pitch = np.radians(np.array(page.link()["look"].split(","), float))
    ahead = [np.sin(heading) * np.cos(pitch), np.sin(pitch), -np.cos(heading) * np.cos(pitch)]
    for kind in ["settlement", "bridge"]:
        [found] = cli(vale, "find", "--kind", kind, "--near", "90,120", "--count", 1)
        way = [found[axis] for axis in "xyz"] - page.eye()
        assert np.linalg.norm(way) < 450 and way @ ahead > np.cos(np.radians(24)) * np.linalg.norm(way)
    assert page.errors() == []
    page.forget(vale)
