"""Keeps what Python compiles anew at each start, and no `.pyc` holds: regular expressions and dataclasses' methods.

They are over a third of a hook that runs without the worker. Only what an import compiles is kept, so no user's text.
A Python that compiles them in another way does not come past here, and is merely slower.
"""

import contextlib
import marshal
import sys
import threading
import zlib
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from hardwon.core.files import write_atomically
from hardwon.core.home import Home
from hardwon.core.version import VERSION

_SEED = zlib.crc32(f"{sys.version} {VERSION}".encode())  # so that another version's file fails the checksum


@contextlib.contextmanager
def remembered(home: Path) -> Iterator[None]:
    """For a process that ends with its hook, before it imports the rest."""
    known = _read(Home(home).compiled)
    before = len(known)

    with contextlib.suppress(ImportError, AttributeError):
        _for_patterns(known)
    _for_dataclasses(known)
    yield
    if len(known) > before and home.is_dir():
        with contextlib.suppress(OSError):
            data = marshal.dumps(dict(known))
            write_atomically(Home(home).compiled, _checksum(data), data)


def _for_dataclasses(known: dict[object, bytes]) -> None:
    def run(source: str, *scopes: Any) -> None:
        if source not in known:
            known[source] = marshal.dumps(compile(source, "<string>", "exec"))
        exec(marshal.loads(known[source]), *scopes)

    vars(import_module("dataclasses"))["exec"] = run


def _for_patterns(known: dict[object, bytes]) -> None:
    compiler: Any = import_module("re._compiler")
    engine, compile_afresh, latest = compiler._sre, compiler.compile, threading.local()

    def compile_pattern(pattern: object, flags: int = 0) -> object:
        if (key := (pattern, int(flags))) in known:
            return engine.compile(pattern, *marshal.loads(known[key]))
        latest.arguments = None
        compiled = compile_afresh(pattern, flags)
        if latest.arguments and isinstance(pattern, str | bytes) and _is_importing():
            final_flags, code, *rest = latest.arguments
            known[key] = marshal.dumps((int(final_flags), list(map(int, code)), *rest))
        return compiled

    def build(pattern: object, *arguments: object) -> object:
        latest.arguments = arguments
        return engine.compile(pattern, *arguments)

    compiler.compile, compiler._sre = compile_pattern, SimpleNamespace(**vars(engine) | {"compile": build})


def _is_importing() -> bool:
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_name != "_find_and_load":
        frame = frame.f_back
    return bool(frame)


def _read(path: Path) -> dict[object, bytes]:
    with contextlib.suppress(OSError):
        data = path.read_bytes()
        if data[:4] == _checksum(data[4:]):
            return dict(marshal.loads(data[4:]))
    return {}


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, _SEED).to_bytes(4, "big")
