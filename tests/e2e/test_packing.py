"""Second decoders, written from docs/packing.md, against the server's packed and compact tiles."""

import runpy
import struct

import numpy as np
import pytest
import zstandard
from harness import HILLS, ROOT, cli, heights_of

PACKED, COMPACT = "ENCODING_PACKED", "ENCODING_COMPACT"
make_plain = runpy.run_path(ROOT / "tests/streams/compact.py")["make_plain"]
NEIGHBOURS = [(-2, 0), (-1, -1), (0, -1), (1, -1), (2, -1), (-2, -1),
              (-2, -2), (-1, -2), (0, -2), (1, -2), (2, -2)]


def wrap(value):
    return (value + 2**31) % 2**32 - 2**31


def guess(steps, x, z, width, weights):
    if z >= 2 and 2 <= x < width - 2:
        west = steps[x - 1, z]
        total = sum(weight * (steps[x + dx, z + dz] - west) for weight, (dx, dz) in zip(weights, NEIGHBOURS))
        return west + (wrap(total + 128) >> 8)
    return steps.get((x - 1, z), 0) + steps.get((x, z - 1), 0) - steps.get((x - 1, z - 1), 0)


def unpack_heights(packed, width):
    version, *weights = struct.unpack_from("<B11h", packed)
    assert version == 1
    planes = np.frombuffer(zstandard.decompress(packed[23:]), "u1").reshape(4, -1)
    symbols = planes.T.copy().view("<u4").ravel()
    steps, last, heights = {}, 0, []
    for index, symbol in enumerate(symbols.tolist()):
        z, x = divmod(index, width)
        if symbol:
            last = wrap(guess(steps, x, z, width, weights) + (symbol // 2 if symbol % 2 else -symbol // 2))
        steps[x, z] = last
        heights.append(last / 1024 if symbol else np.nan)
    return np.array(heights, "<f4")


def unpack_samples(packed, width, channels):
    planes = np.frombuffer(zstandard.decompress(packed), "u1").reshape(channels, -1, width)
    return planes.cumsum(axis=1, dtype="u1").transpose(1, 2, 0).tobytes()


def test_packed_tiles_hold_the_plain_values(hills):
    def both(kind, lod):
        return hills.get(kind, lod=lod)[0].part, hills.get(kind, lod=lod, encoding=PACKED)[0].part

    plain, packed = both("height", 3)
    assert unpack_heights(packed.packed_heights, 65).tolist() == plain.heights
    plain, packed = both("water", 3)
    assert 0 < np.isnan(plain.levels).mean() < 1
    assert np.array_equal(unpack_heights(packed.packed_levels, 65), plain.levels, equal_nan=True)
    assert unpack_heights(packed.packed_depths, 65).tolist() == plain.depths
    plain, packed = both("splat", 0)
    assert unpack_samples(packed.packed_weights, 65, 2) == plain.weights
    plain, packed = both("nav", 0)
    assert [zstandard.decompress(tile) for tile in packed.packed_detour_tiles] == plain.detour_tiles


def test_the_default_worlds_heights_pack_to_under_a_third(bundled):
    places = [(x, z) for x in (-9, 0, 14) for z in (-11, 0, 6)]
    plain = sum(heights_of(bundled.get("height", *place)).nbytes for place in places)
    packed = sum(bundled.get("height", *place, encoding=PACKED)[0].ByteSize() for place in places)
    assert packed <= plain / 3


def plain_and_compact(server, kind, *address):
    return server.get(kind, *address)[0].part, make_plain(server.get(kind, *address, encoding=COMPACT)[0].part)


def error_between(exact, near):
    exact, near = (np.array(list(values), float) for values in (exact, near))
    return np.abs(exact - near).max()


@pytest.mark.parametrize("kind, lod", [
    *((kind, 0) for kind in "height splat vegetation water color nav collision rays".split()),
    *((kind, 2) for kind in "mask control mesh".split())])
def test_compact_tiles_that_are_exact(hills, kind, lod):
    plain, compact = plain_and_compact(hills, kind, -1, 0, lod)
    assert plain.ByteSize() > 100 and compact.SerializeToString() == plain.SerializeToString()


@pytest.mark.parametrize("lod, height, weight", [(1, 1 / 32, 32), (3, 1 / 8, 32), (6, 1, 64)])
def test_compact_tiles_have_the_stated_errors(hills, lod, height, weight):
    for kind, field, most in [("height", "heights", height), ("water", "depths", 2 * height),
                              ("splat", "weights", weight), ("color", "pixels", 2)]:
        plain, compact = plain_and_compact(hills, kind, -1, 0, lod)
        assert error_between(getattr(plain, field), getattr(compact, field)) <= most, kind
    west, east = (plain_and_compact(hills, "height", x, 0, lod) for x in (-1, 0))
    assert west[1].heights[64::65] == east[1].heights[::65] != east[0].heights[::65]


def test_compact_instances_are_the_same_ones_nearly_in_place(hills):
    plain, compact = (part.instances for part in plain_and_compact(hills, "vegetation", 0, 0, 1))
    assert len(plain) > 20 and [one.id for one in compact] == [one.id for one in plain]
    for axis in "xyz":
        assert 0 < error_between(*([getattr(one, axis) for one in each] for each in (plain, compact))) < 1 / 16


def test_a_compact_volume_meets_the_compact_ground(serve):
    server = serve(recipes=[HILLS + "carve = [{ points = [[40, -40, 60], [40, 60, 60]], radius = 9 }]"])
    grounds, volumes = (plain_and_compact(server, kind, 0, 0, 1) for kind in ("height", "volume"))

    def on_the_ground(ground, volume):
        return {(x, z) for x, y, z in np.reshape(volume.positions, (-1, 3))
                if x % 2 == z % 2 == 0 and y == ground.heights[int(z / 2 * 65 + x / 2)]}

    exact, compact = map(on_the_ground, grounds, volumes)
    assert len(exact) > 20 and exact <= compact


def test_no_cache_mixes_compact_tiles_with_exact_ones(hills, tmp_path):
    exact, compact = (hills.get("height", lod=2, encoding=encoding)[0].header.key for encoding in (PACKED, COMPACT))
    assert not hills.get("height", lod=2, unless_key=compact)[0].header.unchanged
    assert not hills.get("height", lod=2, unless_key=exact, encoding=COMPACT)[0].header.unchanged
    assert hills.get("height", lod=2, unless_key=compact, encoding=COMPACT)[0].header.unchanged

    def fly(*options):
        return cli(hills, "fly", "--route", "9,9:10,9", "--view-distance", 300, "--cache", tmp_path, *options)

    first, other, again = fly("--compact"), fly(), fly("--compact")
    assert other["cached_tiles"] == 0 and again["cached_tiles"] > 0
    assert first["received_bytes"] < other["received_bytes"]
