"""Running programs other than Terrane's own."""

import contextlib
import re
import shutil
import socket
import subprocess

from harness import BIN, ROOT, skip_without


def tool(name):
    """The path of a program that scripts/test supplies."""
    return shutil.which(name) or shutil.which(name, path=ROOT / ".tools/bin") or skip_without(name)


def output(*command, **options):
    """What a command prints. It must succeed."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def bundle_for_node(name):
    """One of the scripts in client/web/test, with all that it imports."""
    web = ROOT / "client/web"
    if not (web / "node_modules").exists():
        skip_without("client/web/node_modules")
    return subprocess.check_output(
        [web / "node_modules/.bin/esbuild", f"test/{name}.js", "--bundle", "--format=esm", "--platform=node",
         "--loader:.glsl=text",
         "--banner:js=const require = (await import('node:module')).createRequire(process.cwd() + '/');"], cwd=web)


@contextlib.contextmanager
def running(log, *command, **options):
    with log.open("w") as file:
        process = subprocess.Popen(list(map(str, command)), stdout=file, stderr=file, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def free_ports(count):
    with contextlib.ExitStack() as sockets:
        return [sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def sanitizer_flags():
    """What links with the build's libraries must have the same."""
    return re.findall(r"-fsanitize=\S+", (BIN.parent / "CMakeCache.txt").read_text())


def c_compiler():
    return ["cc", *sanitizer_flags()]
