"""`terrane split`, with no server running."""

import itertools
import json
import struct
import zlib

import numpy as np
import pytest
from exported import failure, image, manifest_of, metres, no_server, numbers, raw, rows_of
from harness import node, public_heightmap, run
from PIL import Image
from pytest import approx

TREES = 'species,x,y,z,note\npine,0,1.5,0,"a, b"\nérable,32,-2.25,16.5,\noak,64,3,64,=1+1\n'


@pytest.fixture
def terrane(tmp_path):
    with no_server(tmp_path / "temporary") as environment:
        yield lambda *arguments: run("terrane", "split", *arguments, cwd=tmp_path, env=environment)


@pytest.fixture
def split(terrane, tmp_path):
    """split(*arguments) gives the folder and its manifest."""
    count = itertools.count()

    def run_once(*arguments):
        folder = tmp_path / f"tiles{next(count)}"
        return folder, manifest_of(terrane(*arguments, "-o", folder, "--json"), folder)

    return run_once


def waves(path, width, height):
    z, x = np.mgrid[:height, :width]
    values = (30000 + 9000 * np.sin(x / 23) * np.cos(z / 31) + 40 * x + 7 * z).astype("u2")
    Image.fromarray(values).save(path)
    return values


def joined(folder, manifest, read):
    """The tiles laid over each other, which must agree wherever they overlap."""
    grid, overlap = manifest["grid"], manifest["overlap"]
    columns, rows = manifest["tile_samples"]
    across, down = columns - 1 - 2 * overlap, rows - 1 - 2 * overlap
    whole = np.empty((down * (grid - 1) + rows, across * (grid - 1) + columns))
    places = [(np.s_[i // grid * down:, i % grid * across:], read(folder / tile["name"]))
              for i, tile in enumerate(manifest["tiles"])]
    for place, values in places:
        whole[place][:rows, :columns] = values
    assert all((whole[place][:rows, :columns] == values).all() for place, values in places)
    return whole[overlap:, overlap:][:manifest["pixels"][1], :manifest["pixels"][0]]


def assert_path_crosses(folder, manifest, heights, start, end):
    """Between two pixels, given as (column, row)."""
    step = np.array(manifest["size"]) / (np.array(manifest["pixels"]) - 1)
    ends = [[x * step[0], float(heights[z, x]), z * step[1]] for x, z in (start, end)]
    assert (np.ptp(ends, axis=0)[[0, 2]] > 2 * np.array(manifest["tile_size"])).all()
    (path,) = node("find_paths.js", json.dumps([ends]), *sorted(folder.glob("*_navmesh.bin")))
    assert np.array(path)[[0, -1]] == approx(np.array(ends), abs=1)


@pytest.mark.parametrize("width, height, grid, overlap", [(129, 129, 4, 0), (128, 128, 2, 3), (200, 77, 3, 1),
                                                          (257, 257, 16, 16)])
def test_tiles_join_back(split, tmp_path, width, height, grid, overlap):
    original = waves(tmp_path / "land.png", width, height)
    folder, manifest = split("land.png", "--grid", grid, "--overlap", overlap, "--no-nav")
    assert (joined(folder, manifest, lambda name: image(f"{name}.png")) == original).all()


@pytest.mark.parametrize("width, height, size", [(129, 129, 128), (200, 150, 300), (65, 65, 2000)])
def test_a_path_crosses_the_tiles(split, tmp_path, width, height, size):
    original = waves(tmp_path / "land.png", width, height)
    folder, manifest = split("land.png", "--size", size, "--height", 30)
    assert len(list(folder.glob("*_navmesh.bin"))) == 16 and manifest["warnings"] == []
    assert_path_crosses(folder, manifest, original / 65535 * 30, (3, 3), (width - 4, height - 4))


@pytest.mark.parametrize("file, options, start, end", [
    ("game/unity_terrain_513.raw", ["--height", 60], (20, 20), (490, 490)),
    ("asc/front_range_srtm3.asc", ["--max-slope", 60], (10, 10), (230, 135))])
def test_a_real_file_joins_back_and_a_path_crosses_it(split, file, options, start, end):
    source = public_heightmap(file)
    folder, manifest = split(source, "--grid", 4, *options)
    if file.endswith(".raw"):
        original, suffix, kind = raw(source, 513), ".raw", "UInt16"
    else:
        original, suffix, kind = image(source), ".r32", "Float32"
    whole = joined(folder, manifest, lambda at: raw(at.with_suffix(suffix), *manifest["tile_samples"], kind))
    assert (whole == original).all()
    assert_path_crosses(folder, manifest, metres(whole, manifest), start, end)


def test_navmeshes_end_at_the_edge_at_gaps_and_at_trees(split, tmp_path):
    heights = np.full((65, 65), 100, "<f4")
    heights[40:50, 8:20] = np.nan
    heights.tofile(tmp_path / "flat.r32")
    (tmp_path / "trees.csv").write_text("x,z\n32,16\n")
    folder, _ = split("flat.r32", "--grid", 2, "--trees", "trees.csv", "--tree-radius", 2)
    pairs = [[[20, 100, 16], [44, 100, 16]], [[14, 100, 35], [14, 100, 55]], [[60, 100, 60], [70, 100, 60]]]
    past_tree, past_gap, off_edge = node("find_paths.js", json.dumps(pairs), *sorted(folder.glob("*.bin")))
    assert max(abs(z - 16) for _, _, z in past_tree) > 2 and max(abs(x - 14) for x, _, _ in past_gap) > 5
    assert past_tree[-1] == approx(pairs[0][1], abs=0.3) and past_gap[-1] == approx(pairs[1][1], abs=0.3)
    assert off_edge == []
    north_east = folder / "flat_x1_z0_navmesh.bin"
    (only_own,) = node("find_paths.js", json.dumps([[[40, 100, 5], [60, 100, 28]]]), north_east)
    assert only_own[-1] == approx([60, 100, 28], abs=0.3)


def test_a_named_server_bakes_and_keeps_no_world(split, serve, tmp_path):
    waves(tmp_path / "land.png", 33, 33)
    server = serve(recipes=['name = "only"'])
    split("land.png", "--grid", 2, "--server", server.address)
    assert server.generated("nav") > 0
    assert [world["name"] for world in json.loads(server.cli("world", "list", "--json").stdout)] == ["only"]


def test_elevations_in_16_bits_share_one_scale(split, tmp_path):
    heights = waves(tmp_path / "unused.png", 65, 65).astype("<f4") / 20 - 1500
    heights.tofile(tmp_path / "land.r32")
    folder, manifest = split("land.r32", "--grid", 2, "--format", "raw", "--no-nav")
    whole = joined(folder, manifest, lambda name: raw(name.with_suffix(".raw"), 33))
    assert metres(whole, manifest) == approx(heights, abs=0.51 * manifest["height_scale"]["step"])


@pytest.mark.parametrize("flip", [False, True])
def test_maps_of_any_resolution_stay_on_their_ground(split, tmp_path, flip):
    waves(tmp_path / "land.png", 65, 65)
    random = np.random.default_rng(1)
    splat, shared, detail = (random.integers(0, 256, shape, "u1")
                             for shape in [(128, 128, 4), (65, 65, 3), (16, 16)])
    for name, values in [("splat", splat), ("shared", shared), ("detail", detail)]:
        Image.fromarray(values).save(tmp_path / f"{name}.png")
    folder, _ = split("land.png", "--grid", 2, "--splat", "splat.png", "--splat", "shared.png",
                      "--detail", "detail.png", "--no-nav", *["--flip-maps"] * flip)
    for x, z in itertools.product(range(2), repeat=2):
        row = 1 - z if flip else z
        for name, values, step, side in [("splat_0", splat, 64, 64), ("splat_1", shared, 32, 33),
                                         ("detail_0", detail, 8, 8)]:
            piece = np.array(Image.open(folder / f"land_x{x}_z{z}_{name}.png"))
            assert np.array_equal(piece, values[row * step:, x * step:][:side, :side])


@pytest.mark.parametrize("normalized", [False, True])
def test_no_tree_is_lost_or_doubled(split, tmp_path, normalized):
    waves(tmp_path / "land.png", 100, 100)
    places = np.random.default_rng(2).uniform(0, 99, (500, 2)).tolist()
    places += itertools.product([0, 25, 50, 75, 99], repeat=2)
    unit = 99 if normalized else 1
    lines = [f"{i},{x / unit},{z / unit}\n" for i, (x, z) in enumerate(places)]
    (tmp_path / "trees.csv").write_text("id,X,Z\n" + "".join(lines))
    folder, manifest = split("land.png", "--overlap", 5, "--trees", "trees.csv", "--no-nav",
                             *["--normalized"] * normalized)
    found = []
    for tile in manifest["tiles"]:
        for tree in rows_of(folder / f"{tile['name']}_trees.csv"):
            inside = np.array(numbers(tree, "X", "Z")) * (25 if normalized else 1)
            assert (0 <= inside).all() and (inside <= 25).all()
            found.append((int(tree["id"]), *(tile["corner"] + inside)))
    assert np.array(sorted(found)) == approx(np.array([(i, *place) for i, place in enumerate(places)]))


def test_a_tree_list_may_be_as_a_spreadsheet_saves_it(split, tmp_path):
    waves(tmp_path / "land.png", 65, 65)
    european = TREES.replace(",", ";").replace(".", ",").replace('"a; b"', "a, b")
    quoted = TREES.replace("1.5", '"1,5"').replace("16.5", '"16,5"')
    results = []
    for saved in [TREES.encode(), TREES.replace("\n", "\r\n").encode("utf-8-sig"), quoted.encode(),
                  ("sep=;\n" + european + ";;;;\n\n").encode(), european.encode("utf-16"),
                  european.replace(";", "\t").encode("utf-16"),
                  TREES.replace("\n", ",\r").encode(), TREES.replace(",0,", " , 0 ,").encode()]:
        (tmp_path / "trees.csv").write_bytes(saved)
        folder, _ = split("land.png", "--grid", 2, "--trees", "trees.csv", "--no-nav")
        results.append([path.read_text().splitlines()[1:] for path in sorted(folder.glob("*.csv"))])
    assert results == 8 * [[['pine,0,1.5,0,"a, b"'], [], ["érable,0,-2.25,16.5,"], ["oak,32,3,32,'=1+1"]]]


@pytest.mark.parametrize("saved, message", [
    (b"1,2\n", "1: a header must name one column `x`"), (b"", "column `x`"), (b"x,y\n", "column `z`"),
    (b"x,z\n1,5,2,5\n", "2: 4 fields under 2 headings; decimal commas need semicolons"),
    (b"x,z\n1,2\n\n65,2\n", "4: x is 65, off the heightmap"), (b"x,z\n1,nan\n", '2: z is "nan"'),
    (b"x,z\n1\n", '2: z is ""'), (b'x,z,n\n1,2,"a\n', "never closed"), (b"PK\x03\x04", "workbook"),
    (b'x,z\n"1,250",2\n', "decimals or thousands"), (TREES.encode("cp1252"), "3: byte 0xE9 is not UTF-8"),
    (TREES.encode("utf-16-le"), "1: found a zero byte, as in UTF-16 without a byte-order mark"),
    (b"kind,x,z\noak,1,2\nTotal,1,2\n", "3: this is a row of totals"), (b"x,z\n2-,1\n", "2: x is -2, off"),
    (b"x,z\n1,2\n\x1a", "3: the control character Ctrl-Z")])
def test_a_faulty_tree_list_is_refused_by_line(terrane, tmp_path, saved, message):
    waves(tmp_path / "land.png", 65, 65)
    (tmp_path / "trees.csv").write_bytes(saved)
    line = failure(terrane("land.png", "--trees", "trees.csv"))
    assert "trees.csv:" in line and message in line and not (tmp_path / "land_tiles").exists()


@pytest.mark.parametrize("options, message", [
    ("land.png --grid 1", "2 to 16"), ("land.png --grid 17", "2 to 16"), ("land.png --grid 16", "too few"),
    ("land.png --overlap 9", "only 5 cells"), ("absent.png", "No such file"), ("odd.r16", "--pixels"),
    ("land.png --splat odd.r16", "must be a PNG"), ("land.png --size 1,2,3", "one or two numbers"),
    ("land.png --format gif", "raw, r16, png, r32")])
def test_a_refusal_names_its_cause(terrane, tmp_path, options, message):
    waves(tmp_path / "land.png", 21, 21)
    (tmp_path / "odd.r16").write_bytes(bytes(range(30)))
    assert message in failure(terrane(*options.split()))


def test_an_8_bit_file_gets_a_warning_and_keeps_its_levels(terrane, tmp_path):
    levels = np.arange(81, dtype="u1").reshape(9, 9)
    Image.fromarray(levels).save(tmp_path / "coarse.png")
    assert "terraces" in terrane("coarse.png", "--grid", 2, "--no-nav").stderr
    assert (image(tmp_path / "coarse_tiles/coarse_x1_z0.png") == 257 * levels[:5, 4:].astype(int)).all()


@pytest.mark.parametrize("bits, color_type, channels", [(1, 0, 1), (2, 0, 1), (4, 0, 1), (8, 0, 1), (16, 0, 1),
                                                        (4, 3, 1), (8, 4, 2), (16, 4, 2), (8, 2, 3), (16, 6, 4)])
def test_every_layout_of_png_gives_its_own_levels(split, tmp_path, bits, color_type, channels):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    levels = np.random.default_rng(1).integers(0, 2**bits, (9, 9))
    digits = levels.repeat(channels, 1)[..., None] >> np.arange(bits)[::-1] & 1
    rows = np.pad(np.packbits(digits.reshape(9, -1), 1), [(0, 0), (1, 0)])
    palette = chunk(b"PLTE", bytes(np.repeat(17 * np.arange(16), 3).tolist())) if color_type == 3 else b""
    clear = chunk(b"tRNS", bytes({0: 2, 2: 6, 3: 1}[color_type])) if color_type < 4 else b""
    (tmp_path / "land.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">2I5B", 9, 9, bits, color_type, 0, 0, 0)) + palette + clear
        + chunk(b"IDAT", zlib.compress(rows.tobytes())) + chunk(b"IEND", b""))
    folder, _ = split("land.png", "--grid", 2, "--no-nav", "--format", "r32")
    stored = 17 * levels if color_type == 3 else levels
    assert (np.fromfile(folder / "land_x1_z0.r32", "<f4").reshape(5, 5) == stored[:5, 4:]).all()
