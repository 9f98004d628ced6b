"""The libraries that run a local model: the extra `local`. An install without them gets them from `hardwon setup`.

They cannot be plain dependencies. ONNX Runtime has no wheel for musl, and no marker tells musl from other Linux.
"""

import importlib
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec

from hardwon.core.errors import ProviderError
from hardwon.core.redact import redact
from hardwon.text.plain import one_line

_NO_WHEEL = ("No matching distribution", "no usable wheels", "no wheels with a matching")
_INSTEAD = 'To search by meaning without it, set embeddings = "ollama".'


def is_installed() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers")))


def require() -> None:
    if not is_installed():
        raise ProviderError(f"ONNX Runtime, which runs the model, is not installed. Run `hardwon setup`. {_INSTEAD}")


def install() -> None:
    """Into this environment. Their own dependencies serve only their tools, and would be 25 MB more."""
    from importlib.metadata import requires

    marked = (line.rpartition("extra == ") for line in requires("hardwon") or ())
    wanted = [start.removesuffix(" and ").removesuffix("; ") for start, _, extra in marked if extra[1:-1] == "local"]
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--quiet", "--no-deps", "--only-binary", ":all:"]
        done = _run([*_installer(scratch), *options, *wanted], scratch)
    importlib.invalidate_caches()
    if not is_installed():
        if any(sign in done.stderr for sign in _NO_WHEEL) and "Retrying" not in done.stderr:
            lack = f"has no release for this system and Python {sys.version_info.major}.{sys.version_info.minor}"
            raise ProviderError(f"ONNX Runtime, which runs the model, {lack}. {_INSTEAD}")
        cause = one_line(redact(done.stderr.strip()), 300)
        raise ProviderError(f"Cannot install ONNX Runtime: {cause} Check the network and run `hardwon setup` again.")


def _installer(scratch: str) -> list[str]:
    """The environments of uv and of `./install` have no pip."""
    python = sys.executable
    if not find_spec("pip"):
        if uv := shutil.which("uv"):
            return [uv, "pip", "install", "--python", python]
        _run([python, "-m", "venv", scratch], scratch)
        python = scratch + ("/Scripts/python.exe" if sys.platform == "win32" else "/bin/python")
    return [python, "-m", "pip", "--python", sys.executable, "install", "--disable-pip-version-check", "--retries=1"]


def _run(command: list[str], folder: str) -> subprocess.CompletedProcess[str]:
    """In an empty folder, so that a project's own `pip.py` or `uv.toml` has no say."""
    try:
        return subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        raise ProviderError(f"Cannot install ONNX Runtime: {error}. Install `hardwon[local]` yourself.") from error
