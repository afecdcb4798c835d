"""Runs clang-tidy on every source file of a build, on all cores. Usage: tidy.py BUILD_DIRECTORY"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADERS = f"^{re.escape(str(ROOT))}/(client|core|proto|server|support|tests)/"
BATCH_FILES = 7  # Of those that the build compiles apart. A unity build's are known not to clash.


def clang_flags(command: str) -> list[str]:
    """The flags that bear on parsing, without GCC's precompiled header, which Clang cannot read."""
    words = shlex.split(command)
    flags = [word for word in words if word.startswith(("-D", "-I", "-std="))]
    flags += [f"-isystem{path}" for flag, path in zip(words, words[1:]) if flag == "-isystem"]
    # Each Highway kernel would otherwise be checked once for every instruction set.
    return flags + ["-DHWY_COMPILE_ONLY_STATIC", "-w"]


def sources(compiled: Path, build: Path) -> list[Path]:
    """Our own files in a compiled one, which may be a unity build's list of them."""
    is_list = compiled.parent.name == "Unity"
    paths = map(Path, re.findall(r'#include "(.*)"', compiled.read_text())) if is_list else [compiled]
    return [path for path in paths if not path.is_relative_to(build)]


def check(files: list[str], flags: tuple[str, ...]) -> int:
    """Returns how many of the files have findings.

    Library headers take nearly all the time, so several files are read as one. Any complaint, which may only be a
    clash between their private names, splits them until each stands alone.
    """
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as batch:
        batch.writelines(f'#include "{file}"\n' for file in files)
        batch.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", f"--header-filter={HEADERS}",
                   batch.name if len(files) > 1 else files[0], "--", *flags]
        result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        return 0
    if len(files) == 1:
        print(result.stdout or result.stderr, flush=True)
        return 1
    blamed = [file for file in files if re.search(rf"^{re.escape(file)}:\d+:\d+: error", result.stdout, re.M)]
    first = blamed if 0 < len(blamed) < len(files) else files[:len(files) // 2]
    return check(first, flags) + check([file for file in files if file not in first], flags)


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    batches: list[tuple[list[str], tuple[str, ...]]] = []
    alike: dict[tuple[Path, str, tuple[str, ...]], list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        flags = tuple(clang_flags(entry["command"]))
        paths = sources(Path(entry["file"]), build)
        if len(paths) > 1:
            batches.append((list(map(str, paths)), flags))
        elif paths:
            alike.setdefault((paths[0].parent, paths[0].suffix, flags), []).append(str(paths[0]))
    batches += [(files[start:start + BATCH_FILES], flags)
                for (_, _, flags), files in alike.items() for start in range(0, len(files), BATCH_FILES)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = sum(pool.map(check, *zip(*batches)))
    print(f"clang-tidy: {failures} of {sum(len(files) for files, _ in batches)} files have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
