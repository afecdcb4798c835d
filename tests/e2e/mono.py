"""The Unity package's client, built with Mono."""

import shutil
import subprocess

from harness import ROOT, skip_without

PACKAGE = ROOT / "client/unity"
CLIENT = sorted((PACKAGE / "Runtime/Client").glob("*.cs"))
CHECKS = ROOT / "tests/engines"


def mcs(*arguments):
    subprocess.run([shutil.which("mcs") or skip_without("mcs"), "-warn:4", "-warnaserror", *arguments], check=True)


def build_with_client(folder, pattern):
    """The program that the matching files in tests/engines make."""
    mcs("-t:library", "-r:System.Net.Http", f"-out:{folder}/Terrane.dll", *CLIENT)
    mcs(f"-r:{folder}/Terrane.dll", f"-out:{folder}/checks.exe", CHECKS / "Program.cs", *CHECKS.glob(pattern))
    return folder / "checks.exe"
