"""A second reader of compact tiles, written from docs/packing.md."""

import gzip
import itertools
import math
import struct
from typing import Any

INSTANCE = "id species x y z yaw scale tilt_x tilt_z variant tint raised"
CHANNELS = {"pixels": 4}


def heights(member: bytes, width: int, rows: int) -> list[float]:
    data = gzip.decompress(member)
    west, step = struct.unpack_from("<ii", data)
    large = struct.iter_unpack("<i", data[8 + width * rows:])
    rises: list[int] = []
    whole: list[int] = []
    values = []
    for index, symbol in enumerate(data[8:8 + width * rows]):
        bend = next(large)[0] if symbol == 254 else symbol - 127
        rises.append(0 if symbol == 255 else (rises[-width] if index >= width else 0) + bend * step)
        if index > 0:
            west = whole[-1 if index % width else -width]
        whole.append(west + rises[-1])
        values.append(math.nan if symbol == 255 else whole[-1] / 1024)
    return values


def samples(member: bytes, width: int, rows: int, channels: int) -> bytes:
    data, count = gzip.decompress(member), width * rows
    [entries], data = struct.unpack_from("<H", data), data[2:]
    if entries == 0:
        values = bytearray(itertools.chain.from_iterable(data[index::count] for index in range(count)))
        for index in range(width * channels, len(values)):
            values[index] = (values[index] + values[index - width * channels]) % 256
        return bytes(values)
    start = entries * channels
    late = struct.iter_unpack("<H", data[start + count:])
    chosen: list[int] = []
    for symbol in data[start:start + count]:
        if symbol < 2:
            chosen.append(chosen[-1 if symbol else -width])
        else:
            chosen.append(next(late)[0] if symbol == 255 else symbol - 2)
    return b"".join(data[entry * channels:(entry + 1) * channels] for entry in chosen)


def instances(member: bytes) -> list[dict[str, Any]]:
    planes = gzip.decompress(member)
    count = len(planes) // 52
    found = [dict(zip(INSTANCE.split(), struct.unpack("<Q11f", planes[index::count]))) for index in range(count)]
    return [{**one, **{name: int(one[name]) for name in ["species", "variant", "raised"]}} for one in found]


def make_plain(part: Any) -> Any:
    """Moves the values of each of its packed fields to that field's plain twin."""
    for field, packed in part.ListFields():
        name = field.name.removeprefix("packed_")
        if name == field.name:
            continue
        if name == "detour_tiles":
            part.detour_tiles.extend(map(gzip.decompress, packed))
        elif name == "instances":
            for one in instances(packed):
                part.instances.add(**one)
        elif isinstance(getattr(part, name), bytes):
            channels = part.surface_count if name == "weights" else CHANNELS.get(name, 1)
            setattr(part, name, samples(packed, part.rows.width, part.rows.count, channels))
        else:
            getattr(part, name).extend(heights(packed, part.rows.width, part.rows.count))
        part.ClearField(field.name)
    return part
