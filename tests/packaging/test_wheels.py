"""Resolves the dependencies for each system and Python, allowing only wheels."""

import os
import subprocess

import pytest

from tests.support import outside
from tests.support.commands import BIN

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
# With the newest Python for which ONNX Runtime has a wheel there. To uv, a Mac has macOS 13.
SYSTEMS = {
    "aarch64-apple-darwin": "3.13",
    "x86_64-apple-darwin": "3.13",
    "x86_64-pc-windows-msvc": "3.14",
    "x86_64-manylinux_2_28": "3.14",
    "aarch64-manylinux_2_28": "3.14",
    "x86_64-unknown-linux-musl": "",
    "aarch64-unknown-linux-musl": "",
}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("uv")


@pytest.mark.full
@pytest.mark.parametrize("pins", [["--constraint", "constraints.txt"], []], ids=["pinned", "unpinned"])
def test_every_dependency_has_a_wheel(cache, pins):
    environ = os.environ | outside.NETWORK_ENVIRONMENT | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}

    def trouble(system, python):
        extras = ["--extra=postgres", *["--extra=local"] * (python <= SYSTEMS[system])]
        if python == "3.15":  # orjson has none for an older glibc there
            system = system.replace("2_28", "2_39")
        if system == "aarch64-unknown-linux-musl":  # the one library that has to be compiled, as the manual says
            (cache / "compiled.txt").write_text("tree-sitter")
            extras += ["--excludes", cache / "compiled.txt"]
        command = [BIN / "uv", "pip", "compile", "pyproject.toml", "--only-binary=:all:", "--cache-dir", cache]
        command += ["--python", BIN / "python", "--python-platform", system, "--python-version", python]
        command += [*pins, *extras]
        for network in (["--offline"], []):  # an index may let nothing be cached, and asking it again is slow
            done = subprocess.run(command + network, cwd=outside.ROOT, env=environ, capture_output=True, text=True)
            if done.returncode == 0 and "numpy==" in done.stdout:
                return ""
        return f"{system}, {python}: {done.stderr}"

    for system in SYSTEMS:
        for python in PYTHONS:
            assert not (said := trouble(system, python)), said
