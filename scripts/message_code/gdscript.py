"""The Godot add-on's messages: a class for each, with typed fields and the table that message.gd reads them by."""

import re
from collections.abc import Iterator

from manual import read_manual
from schema import ROOT, Enum, Field, Message, Schema

PATH = "client/godot/addons/terrane/api/v1.gd"
MANUAL = read_manual(ROOT / "proto")
# GetTiles gives every kind of tile. Godot has no way to stream an upload, and a game does not look after the server.
LEFT_OUT = r"TileService\.Get\w+Tile|(File|Schema|WorldAdmin)Service\..*"
CALLS = [name for name in (f"{call.service}.{call.name}" for call in MANUAL.calls) if not re.fullmatch(LEFT_OUT, name)]
HEADER = "# Written by scripts/message_code, from the .proto files."

# Godot has its own types of these names.
RENAMED = {"Color": "Srgb", "Error": "Failure", "Image": "ImageFile"}
# A tile has thousands of these, so they are read into one table, and not into an object each.
TABLES = {("VegetationPart", "instances"), ("GeometryPart", "obstacles"), ("RaysPart", "solids"), ("River", "points")}
SCALARS = {"bool": "bool", "bytes": "PackedByteArray", "double": "float", "float": "float", "string": "String"}
LISTS = {"bytes": "Array[PackedByteArray]", "double": "PackedFloat64Array", "float": "PackedFloat32Array",
         "string": "PackedStringArray"}


def keeps(message: str, field: Field) -> bool:
    return True


def class_name(name: str) -> str:
    return RENAMED.get(name, name)


def comment(subject: str, indent: str = "") -> Iterator[str]:
    for line in MANUAL.comments[subject]:
        text = re.sub(r"`(.*?)`", r"[code]\1[/code]", line.translate({ord("["): "[lb]", ord("]"): "[rb]"}))
        yield f"{indent}## {text}".rstrip()


def enum_lines(enum: Enum) -> Iterator[str]:
    yield from comment(enum.name)
    yield f"enum {enum.name} {{"
    yield from (f"\t{name.upper()} = {number}," for name, number in enum.values.items())
    yield "}\n"


def declaration(field: Field) -> str:
    if field.kind == "message":
        return f"Array[{class_name(field.type_name)}]" if field.repeated else class_name(field.type_name)
    if field.repeated:
        return LISTS.get(field.kind, "PackedInt64Array")
    if field.kind == "enum":
        return f"{field.type_name} = {field.type_name}.UNSPECIFIED"
    return SCALARS.get(field.kind, "int")


def field_lines(message: Message, field: Field) -> Iterator[str]:
    yield from comment(f"{message.name}.{field.name}", "\t")
    if (message.name, field.name) in TABLES:
        yield f"\tvar {field.name} := {field.type_name}Table.new()"
    elif not field.repeated and field.tracks_presence != (field.kind == "message"):
        yield f"\tvar {field.name}: {declaration(field)}:"
        yield f"\t\tset(value):\n\t\t\t{field.name} = value\n\t\t\thas_{field.name} = true"
        yield f"\tvar has_{field.name}: bool"
    else:
        yield f"\tvar {field.name}: {declaration(field)}"


def layout_line(message: Message, field: Field) -> str:
    kind = "TABLE" if (message.name, field.name) in TABLES else "INT32" if field.kind == "enum" else field.kind.upper()
    label = "REPEATED" if field.repeated else "OPTIONAL" if field.tracks_presence else "ONE"
    script = f", {class_name(field.type_name)}" if kind == "MESSAGE" else ""
    return f'\t\t{field.number}: [&"{field.name}", Kind.{kind}, Count.{label}{script}],'


def class_lines(message: Message) -> Iterator[str]:
    yield from comment(message.name)
    yield f"class {class_name(message.name)} extends TerraneMessage:"
    for field in message.fields:
        yield from field_lines(message, field)
    yield "\tconst _LAYOUT: Dictionary[int, Array] = {"
    yield from (layout_line(message, field) for field in message.fields)
    yield "\t}\n\tfunc _layout() -> Dictionary[int, Array]: return _LAYOUT\n"


def table_lines(message: Message) -> Iterator[str]:
    width = 1 + max(field.number for field in message.fields)
    absent = {field.number for field in message.fields if field.tracks_presence}
    yield f"## Rows of [TerraneV1.{message.name}]. Each constant is the column of that field."
    yield f"class {message.name}Table extends TerraneTable:"
    yield from (f"\tconst {field.name.upper()} := {field.number}"
                for field in message.fields if field.kind != "fixed64")
    yield f"\tconst COLUMNS := {width}"
    yield f"\tfunc _init() -> void: super({[-1 if number in absent else 0 for number in range(width)]})\n"


def write(schema: Schema) -> str:
    rows = {field.type_name for message in schema.messages for field in message.fields
            if (message.name, field.name) in TABLES}
    return "\n".join([
        HEADER, "@tool", "class_name TerraneV1",
        "## The messages of Terrane's API. Positions in them are in world metres.\n",
        '@warning_ignore_start("shadowed_global_identifier")\n',
        *(line for enum in schema.enums for line in enum_lines(enum)),
        *(line for message in schema.messages for line in class_lines(message)),
        *(line for message in schema.messages if message.name in rows for line in table_lines(message)),
    ])
