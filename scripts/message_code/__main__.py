"""Writes the message code of the clients that can use no protobuf library.

A back end is a module with the PATH of its file, the CALLS that its client makes, keeps(message, field) and
write(schema).
"""

import argparse
import sys

import csharp
import gdscript
import gdscript_calls
from schema import ROOT, read_schema

BACK_ENDS = [csharp, gdscript, gdscript_calls]

parser = argparse.ArgumentParser(prog="python3 scripts/message_code", description=__doc__)
parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
check = parser.parse_args().check
for back_end in BACK_ENDS:
    path, code = ROOT / back_end.PATH, back_end.write(read_schema(ROOT / "proto", back_end.CALLS, back_end.keeps))
    if not check:
        path.write_text(code)
    elif path.read_text() != code:
        sys.exit(f"{back_end.PATH} is out of date; run {parser.prog}")
