"""Every way in which the editor could lose somebody's work, or change what players see unasked."""

import tomllib
import zipfile

import numpy as np
import pytest
from harness import add, cli, eventually
from meadow import (LINK, MEADOW, published_edits, published_ground, published_height, published_recipe, put, revision,
                    run_in_node)
from PIL import Image
from selenium.webdriver import Keys

HIGHER = MEADOW.replace("height = 10 ", "height = 12 ")


def undo_to_the_end(page):
    for _ in range(4):
        page.press("z", Keys.CONTROL)
    eventually(lambda: "Nothing more to undo" in page.notice())


def raise_ground(page, right=-100):
    page["#tool-sculpt"].click()
    page.stroke((right, 0), (right + 40, 0))


def test_merges_keep_both_sides_changes():
    run_in_node("toml_merge")


def test_undo_takes_back_nothing_that_is_published(page, meadow):
    cli(meadow, "world", "fork", "copy")
    page["#edit"].click()
    for shape in ("hill", "cone"):
        page.stamp(shape)
        page.publish()
    published = page.recipe()
    page.stamp("crater", -80)
    page.stamp("ridge", -160)
    undo_to_the_end(page)
    assert page.recipe() == published

    page["#live"].click()
    page.stamp("hill", -160)
    for world in ("copy", "meadow"):
        page.choose("#world", world)
        eventually(lambda: page.driver.title.startswith(world) and page.recipe())
        undo_to_the_end(page)
    page.open(page.driver.current_url)
    page["#edit"].click()
    undo_to_the_end(page)
    assert revision(meadow) == 4 and published_recipe(meadow) == published and len(published_edits(meadow)) == 1


def test_undo_takes_back_a_roads_last_point_and_a_road_waits_for_the_text_to_be_mended(page, meadow):
    page["#edit"].click()
    page["#live"].click()
    page.stamp("hill")
    page["#live"].click()
    page["#toml"].send_keys("[")
    page["#tool-road"].click()
    for right in (-150, -50, 50, 150):
        page.click_ground(right, 100)
    page.press("z", Keys.CONTROL)
    page.mouse().send_keys(Keys.ENTER).perform()
    eventually(lambda: "The road is kept" in page.notice())
    assert len(page.all("#markers .pin")) == 3 and len(published_edits(meadow)) == 1
    page["#toml"].send_keys(Keys.BACKSPACE)
    page.double_click_ground(50, 100)
    eventually(lambda: len(page.layers()) == 2)
    assert len(page.layers()[1]["points"]) == 3


def test_a_draft_outlasts_its_tab_and_is_discarded_only_after_asking(page, meadow):
    def warns_on_leaving():
        return not page.run("return dispatchEvent(new Event('beforeunload', { cancelable: true }))")

    def open_tab():
        page.driver.switch_to.new_window("tab")
        page.open(f"http://{meadow.http_address}/{LINK}")
        return page.driver.current_window_handle

    assert not warns_on_leaving()
    page["#edit"].click()
    page["#toml"].send_keys("# Mine")
    raise_ground(page)
    page.settle()
    assert warns_on_leaving()
    first, second = page.driver.current_window_handle, open_tab()
    assert page.recipe() == MEADOW
    page.driver.switch_to.window(first)
    page.driver.close()
    page.driver.switch_to.window(second)
    page.open(page.driver.current_url)
    assert page.recipe() == MEADOW + "# Mine" and "1 · raise" in page["#items"].text

    page["#discard"].click()
    assert "1 brush stroke" in page.answer("Cancel")
    assert page.recipe().endswith("# Mine")
    page["#discard"].click()
    page.answer("Discard")
    eventually(lambda: page.recipe() == MEADOW and not warns_on_leaving())
    page["#undo"].click()
    eventually(lambda: page.recipe().endswith("# Mine") and "1 · raise" in page["#items"].text)
    assert revision(meadow) == 1


@pytest.fixture(params=["one server", "two replicas"])
def doors(request, pages):
    if request.param == "one server":
        doors = [request.getfixturevalue("meadow")] * 2
    else:
        doors = request.getfixturevalue("start_cluster")(MEADOW, replicas=2).doors
    for page, door in zip(pages, doors):
        page.open(f"http://{door.http_address}/{LINK}")
        page["#edit"].click()
    yield doors
    for page, door in zip(pages, doors):
        page.forget(door)


def test_two_publishers_merge_and_are_shown_a_real_conflict(pages, doors):
    ana, ben = pages
    ben["#tool-history"].click()
    ben["#author"].send_keys(Keys.CONTROL, "a", Keys.NULL, "Ben\t")
    ana.stamp("hill", -100)
    ben.stamp("plateau", 50)
    ana.publish()
    ben.publish()
    eventually(lambda: "Ben has published" in ana.notice() and ana.recipe() == ben.recipe())
    assert [layer.get("shape") for layer in ana.layers()] == [None, "hill", "plateau"]
    assert all(published_height(doors[1], *layer["center"]) > 15 for layer in ana.layers()[1:])

    both = ana.recipe()
    ana.set_recipe(both.replace("height = 10 ", "height = 11 ").replace("#208020", "#209020"))
    ben.set_recipe(both.replace("height = 10 ", "height = 12 ") + "# Ben's\n")
    ana.publish()
    eventually(lambda: ben["#draft-state"].text == "Behind a newer recipe" and ben["#merge"].is_displayed())
    ben["#publish"].click()
    shown = ben.answer("Cancel")
    assert "height = 11" in shown and "height = 12" in shown and "209020" not in shown
    assert "height = 11 " in published_recipe(doors[1]) and "height = 12 " in ben.recipe()
    eventually(ben["#publish"].is_enabled)
    ben["#publish"].click()
    ben[".conflicts [value=mine]"].click()
    ben.answer("Merge")
    ben.await_published()
    merged = both.replace("height = 10 ", "height = 12 ").replace("#208020", "#209020") + "# Ben's\n"
    assert published_recipe(doors[1]) == merged
    eventually(lambda: ana.recipe() == merged)


def test_a_draft_that_is_undone_and_redone_is_still_merged(page, meadow, tmp_path):
    page["#edit"].click()
    page["#toml"].send_keys("#")
    put(meadow, tmp_path, HIGHER)
    page["#undo"].click()
    eventually(lambda: page.recipe() == HIGHER)
    page["#redo"].click()
    eventually(lambda: page.recipe() == MEADOW + "#")
    page.publish()
    assert published_recipe(meadow) == HIGHER + "#\n"


def test_a_refused_live_change_and_a_failed_undo_say_why(page, meadow):
    page["#edit"].click()
    page["#live"].click()
    page.stamp("crater")
    made = tomllib.loads(published_edits(meadow)[0]["toml"])["height"][0]
    page["[data-key=size] [type=number]"].send_keys(Keys.CONTROL, "a", Keys.NULL, "0\t")
    eventually(lambda: "as it was" in page.notice() and "size" in page.notice())
    assert float(page["[data-key=size] [type=number]"].get_property("value")) == made["size"]
    page.drag("#markers .move", 40, 0)
    eventually(lambda: revision(meadow) == 3)
    moved = tomllib.loads(published_edits(meadow)[0]["toml"])["height"][0]
    assert moved["size"] == made["size"] and moved["center"][0] > made["center"][0] + 20

    meadow.stop()
    page["#undo"].click()
    eventually(lambda: "Could not undo the live edit" in page.notice())


def test_strokes_are_published_once_though_replies_are_lost(page, meadow):
    page["#edit"].click()
    raise_ground(page)
    page.settle()
    page.run("""const real = fetch;
                window.loses = true;
                window.fetch = async (url, options) => {
                    const reply = await real(url, options);
                    if (window.loses && String(url).endsWith("ApplyEdits")) return new Response("{}", { status: 502 });
                    return reply }""")
    page["#publish"].click()
    eventually(lambda: "still in the draft" in page.notice())
    assert len(published_edits(meadow)) == 1
    page.open(page.driver.current_url)
    raise_ground(page, -200)
    page.publish()
    assert len(published_edits(meadow)) == 2


def test_a_stroke_that_the_recipe_has_no_use_for_stops_the_whole_publish(page, meadow):
    page["#edit"].click()
    page["#tool-paint"].click()
    page["#brush [value=raised]"].click()
    page.stroke((-100, 0))
    page.settle()
    page.set_recipe(MEADOW.replace('"raised"', '"lifted"'))
    page.settle()
    page["#publish"].click()
    eventually(lambda: 'The stroke "paint raised"' in page["#problems"].text)
    assert revision(meadow) == 1


def test_an_image_survives_undo_and_is_downloaded_with_the_strokes(page, meadow, tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "recipes").mkdir()
    Image.fromarray(np.uint16(np.outer(np.hanning(33), np.hanning(33)) * 65535)).save(tmp_path / "maps/bump.png")
    stamped = MEADOW + '\n[[height]]\ntype = "stamp"\nname = "bump"\nimage = "../maps/bump.png"\nsize = 200\n'
    put(meadow, tmp_path / "recipes", stamped)
    page["#edit"].click()
    eventually(lambda: page.recipe() == stamped)
    page.set_recipe(stamped + "height = 30\n")
    page.select_item("bump")
    page["[title=Remove]"].click()
    page.settle()
    page["#undo"].click()
    eventually(lambda: "bump" in page.recipe())
    raise_ground(page)
    page["#brush [value=flatten]"].click()
    page.stroke((0, 0), (-60, 0))
    page.settle()
    assert page.all("#problems .error") == []

    with zipfile.ZipFile(page.download("#download")) as archive:
        assert sorted(archive.namelist()) == ["maps/bump.png", "recipe/meadow.toml", "recipe/strokes-1.toml"]
        archive.extractall(tmp_path / "saved")
    page.publish()
    cli(meadow, "world", "put", tmp_path / "saved/recipe/meadow.toml", "--world", "copy")
    cli(meadow, "edit", "add", tmp_path / "saved/recipe/strokes-1.toml", "--world", "copy")
    ground = published_ground(meadow)
    assert ground.max() > 30 and np.abs(published_ground(meadow, "copy") - ground).max() < 0.01


def test_a_new_name_is_published_as_a_new_world(page, meadow):
    page["#edit"].click()
    page.set_recipe(HIGHER.replace('"meadow"', '"pasture"'))
    page.settle()
    page["#publish"].click()
    page.answer("Publish as a new world")
    eventually(lambda: page.driver.title.startswith("pasture"))
    assert published_height(meadow, world="pasture") == 12 and published_recipe(meadow) == MEADOW


def test_values_of_the_wrong_shape_get_the_servers_message_and_throw_nothing(page):
    page["#edit"].click()
    layers = [f'type = "{kind}"\n{key} = {value}'
              for kind, key in [("stamp", "center"), ("stamp", "size"), ("lake", "rotation"), ("path", "points"),
                                ("constant", "where"), ("constant", "where.circle")]
              for value in ["5e99", "[]", "[[]]", '["a", 1]', "{ radius = 3, center = 1 }", "nan", "1979-05-27"]]
    page.set_recipe('name = "meadow"\nmask = [1]\nbiome = 5\n' + "".join(f"[[height]]\n{keys}\n" for keys in layers))
    for index in range(len(layers)):
        page.run("document.querySelectorAll('.head > :first-child')[arguments[0] + 1].click()", index)
    eventually(lambda: page.all("#problems .error"))
    assert page.errors() == []


def test_publishing_tells_of_edits_that_the_recipe_would_move(page, meadow):
    add(meadow, '[[obstacle]]\ncenter = [5, 5]\nsize = 4')
    page["#edit"].click()
    page.set_recipe(HIGHER)
    page.settle()
    page["#publish"].click()
    assert "1 edit would move, by up to 2.0 m" in page.answer("Publish anyway")
    page.await_published()


def test_history_shows_and_restores_any_revision(page, meadow, tmp_path):
    for layer in ['type = "flatten"\nheight = 30\nradius = 60', 'type = "stamp"\nshape = "crater"\nsize = 90']:
        add(meadow, f"[[height]]\n{layer}", author="Ana")
    then = published_ground(meadow)
    cli(meadow, "edit", "remove", published_edits(meadow)[0]["id"])
    add(meadow, '[[height]]\ntype = "constant"\nheight = -9\nwhere.circle.radius = 99', author="<b>Ben")
    put(meadow, tmp_path, HIGHER, "--author", "Cy")
    now = published_ground(meadow)

    def restore(row):
        eventually(lambda: page["#history li"].text.startswith(f"{revision(meadow)} "))
        page.all("#history li > :first-child")[row].click()
        page[f"#history li:nth-last-child({-row}).selected"]
        page["#restore"].click()
        page.answer("Recipe and edits")
        eventually(lambda: f"Restored revision {-row}." in page.notice())

    page["#tool-history"].click()
    eventually(lambda: "changed the recipe: height" in page["#history"].text)
    rows = [row.text for row in page.all("#history li")]
    assert rows[0].startswith("6 · Cy") and rows[1].startswith("5 · <b>Ben") and "added 1 edit" in rows[1]
    page.settle()
    assert page.share("r") == 0
    page.all("#history li > :first-child")[4].click()
    eventually(lambda: page.share("r") > 0.02 and page["#status"].text == "An old revision")
    assert revision(meadow) == 6
    restore(-3)
    assert np.array_equal(published_ground(meadow), then) and published_recipe(meadow) == MEADOW
    restore(-6)
    assert np.array_equal(published_ground(meadow), now)
