"""The Godot add-on's calls: a typed method for each, over those of caller.gd."""

import re
from collections.abc import Iterator

from gdscript import CALLS, HEADER, MANUAL, comment, keeps
from manual import Call
from schema import Schema

__all__ = ["CALLS", "PATH", "keeps", "write"]
PATH = "client/godot/addons/terrane/api/client.gd"
ABOUT = """## Every call of Terrane's API that a game makes, over the server's HTTP port.
##
## Await each. A reply is never null: if the call failed, its [member TerraneMessage.failure] says why. A stream of
## replies comes joined into one, except that of tiles. [TerraneWorld] has a client, and easier forms of the calls."""


def method_lines(call: Call) -> Iterator[str]:
    name, reply = re.sub(r"(?<=.)(?=[A-Z])", "_", call.name).lower(), f"TerraneV1.{call.reply}"
    path = f'"{call.service}/{call.name}"'
    yield "\n"
    yield from comment(f"{call.service}.{call.name}")
    if call.name == "GetTiles":
        yield f"func {name}(request: TerraneV1.{call.request}) -> Array[{reply}]:"
        yield f"\tvar replies: Array[{reply}]"
        yield f"\treplies.assign(await _call_for_each({path}, request, {reply}))"
        yield "\treturn replies"
    else:
        yield f"func {name}(request: TerraneV1.{call.request}) -> {reply}:"
        yield f"\treturn await _call({path}, request, {reply}, {str(call.streams_replies).lower()})"


def write(_: Schema) -> str:
    calls = [call for call in MANUAL.calls if f"{call.service}.{call.name}" in CALLS and not call.streams_requests]
    return "\n".join([HEADER, "@tool", "class_name TerraneClient", "extends TerraneCaller", ABOUT,
                      *(line for call in calls for line in method_lines(call)), ""])
