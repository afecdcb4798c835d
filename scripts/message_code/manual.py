"""What the .proto files say beside their messages' layout: the calls, and the comments."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from google.protobuf import descriptor_pb2
from schema import short_name


@dataclass(frozen=True)
class Call:
    service: str
    name: str
    request: str
    reply: str
    streams_requests: bool
    streams_replies: bool


@dataclass(frozen=True)
class Manual:
    calls: list[Call]
    comments: dict[str, list[str]]  # The lines above such as "Grid", "Grid.cells" or "TileService.GetTiles".


def read_manual(folder: Path) -> Manual:
    with tempfile.NamedTemporaryFile() as output:
        subprocess.run(["protoc", f"--proto_path={folder}", f"--descriptor_set_out={output.name}",
                        "--include_source_info", *sorted(folder.rglob("*.proto"))], check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString(output.read()).file
    comments = {}
    for file in files:
        above = {tuple(place.path): [line.removeprefix(" ") for line in place.leading_comments.splitlines()]
                 for place in file.source_code_info.location}
        for number, items, members in [(file.MESSAGE_TYPE_FIELD_NUMBER, file.message_type, "field"),
                                       (file.ENUM_TYPE_FIELD_NUMBER, file.enum_type, "value"),
                                       (file.SERVICE_FIELD_NUMBER, file.service, "method")]:
            for index, item in enumerate(items):
                comments[item.name] = above[number, index]
                within = item.DESCRIPTOR.fields_by_name[members].number
                for place, member in enumerate(getattr(item, members)):
                    comments[f"{item.name}.{member.name}"] = above[number, index, within, place]
    return Manual([Call(service.name, method.name, short_name(method.input_type), short_name(method.output_type),
                        method.client_streaming, method.server_streaming)
                   for file in files for service in file.service for method in service.method], comments)
