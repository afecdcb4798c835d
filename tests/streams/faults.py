"""Broken streams, made from recorded ones. In each, the last message is the first that a reader can know is wrong."""

import copy
import gzip
from collections.abc import Callable
from typing import Any


def changed(message: Any, path: str, change: Callable[[Any], Any]) -> Any:
    """A copy with another value in the field at a dotted path."""
    result = owner = copy.deepcopy(message)
    *outer, name = path.split(".")
    for step in outer:
        owner = getattr(owner, step)
    value = change(getattr(owner, name))
    if isinstance(value, list):
        getattr(owner, name)[:] = value
    else:
        setattr(owner, name, value)
    return result


def of_feed(messages: list[Any], feed: str) -> list[Any]:
    return [message for message in messages if message.tile.feed == feed]


def broken_parts(messages: list[Any]) -> dict[str, list[Any]]:
    """From a stream with one water tile of three parts, and one height tile."""
    world, (first, middle, last), update = messages[0], of_feed(messages, "water"), messages[-1]
    index, count = "tile.content.header.part_index", "tile.content.header.part_count"
    return {name: [world, *parts] for name, parts in {
        "first_part_missing": [middle],
        "parts_out_of_order": [first, last],
        "part_repeated": [first, middle, middle],
        "last_part_missing_before_an_update": [first, middle, changed(update, "update.show", lambda _: [])],
        "last_part_missing_before_a_tile": [first, middle, of_feed(messages, "height")[0]],
        "last_part_missing_before_a_world": [first, middle, world],
        "part_of_another_id": [first, changed(middle, "tile.id", lambda number: number + 100)],
        "part_of_another_key": [first, changed(middle, "tile.content.header.key", lambda key: key[::-1])],
        "part_count_changes": [first, changed(middle, count, lambda _: 4)],
        "rows_out_of_order": [first, changed(last, index, lambda _: 1), changed(middle, index, lambda _: 2)],
        "rows_missing": [changed(part, count, lambda _: 2) for part in (first, middle)],
    }.items()}


def tile(source: list[Any], feed: str, field: str, change: Callable[[Any], Any]) -> list[Any]:
    """The world, and the feed's first tile with one field changed."""
    return [source[0], changed(of_feed(source, feed)[0], f"tile.content.{field}", change)]


def broken_values(messages: list[Any], packed: list[Any]) -> dict[str, list[Any]]:
    """From streams of every kind, in tiles of one part."""
    other_values = of_feed(packed, "color")[0].tile.content.color.packed_pixels
    return {
        "heights_cut_short": tile(messages, "height", "height.heights", lambda values: list(values[:-1])),
        "pixels_too_many": tile(messages, "color", "color.pixels", lambda values: values + bytes(4)),
        "detour_tile_never_ends": tile(messages, "nav", "nav.continues", lambda _: True),
        "unchanged_without_a_cache": tile(messages, "height", "header.unchanged", lambda _: True),
        "mesh_index_out_of_range": tile(messages, "mesh", "mesh.indices", lambda values: [*values[:-1], 1 << 20]),
        "mesh_normals_cut_short": tile(messages, "mesh", "mesh.normals", lambda values: list(values[:-3])),
        "packed_heights_cut_short": tile(packed, "height", "height.packed_heights", lambda values: values[:-9]),
        "packed_mask_of_another_size": tile(packed, "mask", "mask.packed_values", lambda _: other_values),
    }


def broken_compact(messages: list[Any]) -> dict[str, list[Any]]:
    """From a compact stream of every kind, in tiles of one part."""
    def inside(feed: str, field: str, change: Callable[[bytes], bytes]) -> list[Any]:
        return tile(messages, feed, f"{feed}.packed_{field}",
                    lambda member: gzip.compress(change(gzip.decompress(member)), mtime=0))

    count: int = of_feed(messages, "mask")[0].tile.content.mask.rows.width ** 2
    one_entry = b"\1\0\7"
    return {
        "compact_heights_cut_short": tile(messages, "height", "height.packed_heights", lambda member: member[:-9]),
        "compact_large_bend_missing": inside("height", "heights", lambda data: data[:8] + b"\xfe" * count),
        "compact_heights_too_many": inside("height", "heights", lambda data: data + bytes(4)),
        "compact_planes_too_few": inside("mask", "values", lambda data: data[:-1]),
        "compact_entry_out_of_range": inside("mask", "values", lambda _: one_entry + b"\2" * (count - 1) + b"\3"),
        "compact_nothing_to_the_north": inside("mask", "values", lambda _: one_entry + b"\2" + bytes(count - 1)),
        "compact_instance_cut_short": inside("vegetation", "instances", lambda data: data[:-1]),
    }


def broken_order(messages: list[Any]) -> dict[str, list[Any]]:
    """From any stream in tiles of one part."""
    at = next(index for index, message in enumerate(messages) if message.update.show)
    before, update = messages[:at], messages[at]
    tile = next(message for message in before if message.tile.id == update.update.show[0])
    return {
        "world_missing": [tile],
        "message_cut_short": [*before, update, tile.SerializeToString()[:-5]],
        "waiting_tile_repeated": [*before, tile],
        "shown_tile_repeated": [*before, update, tile],
        "tile_missing": [*(message for message in before if message is not tile), update],
        "update_repeated": [*before, update, update],
        "tile_shown_twice_at_once": [*before, changed(update, "update.show", lambda ids: [*ids, ids[0]])],
        "tile_dropped_and_shown": [*before, changed(update, "update.drop", lambda _: [tile.tile.id])],
    }
