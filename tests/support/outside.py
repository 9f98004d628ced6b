"""What tests take from outside the checkout. Each is named by a variable, and its tests skip without it."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# Read at import, because every test runs with a cleared environment.
REAL_ENVIRONMENT = dict(os.environ)
# What a download needs in order to get through a proxy or a mirror.
NETWORK_ENVIRONMENT = {
    name: value
    for name, value in REAL_ENVIRONMENT.items()
    if name.startswith(("PIP_", "UV_", "HF_HUB_", "SSL_CERT_", "HF_ENDPOINT"))
    or name.endswith(("_CA_BUNDLE", "_PROXY", "_proxy"))
}


def setting(variable, what):
    return REAL_ENVIRONMENT.get(variable) or pytest.skip(f"needs {what}: set {variable}")


def copy_checkout(folder):
    """What installing needs."""
    for name in ("src", "scripts"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("install", "install.cmd", "check", "pyproject.toml", "constraints.txt", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


def shared(*parts):
    path = Path(REAL_ENVIRONMENT.get("HARDWON_TEST_SHARED") or ROOT.parent / "shared").joinpath(*parts)
    return path if path.exists() else pytest.skip(f"needs the development data: ../shared/{'/'.join(parts)}")
