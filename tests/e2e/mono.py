"""The Unity package's client, built with Mono."""

import shutil
import subprocess

from harness import ROOT, skip_without

PACKAGE = ROOT / "client/unity"
CLIENT = sorted((PACKAGE / "Runtime/Client").glob("*.cs"))
CHECKS = ROOT / "tests/engines"


def build_with_client(folder, pattern):
    """The program that the matching files in tests/engines make."""
    compiler = [shutil.which("mcs") or skip_without("mcs"), "-warn:4", "-warnaserror"]
    subprocess.run([*compiler, "-t:library", "-r:System.Net.Http", f"-out:{folder}/Terrane.dll", *CLIENT], check=True)
    subprocess.run([*compiler, f"-r:{folder}/Terrane.dll", f"-out:{folder}/checks.exe",
                    CHECKS / "Program.cs", *CHECKS.glob(pattern)], check=True)
    return folder / "checks.exe"
