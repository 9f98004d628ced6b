"""A person's leave to pass a gate, once or for a while. It is a file, so that it works when the store does not."""

import contextlib
import re
import time
from pathlib import Path

from hardwon.core.errors import InvalidInput
from hardwon.core.files import write_atomically
from hardwon.core.home import Home

ONCE_WITHIN = 3600  # leave that was never used must not lie in wait

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_SAME_CALL_SECONDS, _SKEW = 5, 300


def seconds(duration: str) -> float:
    found = re.fullmatch(
        r"(\d{1,4}(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)", duration.strip().lower()
    )
    if not found or not float(found[1]):
        raise InvalidInput(f"{duration!r} is no length of time. Give one such as 30m, 2h or 1d.")
    return float(found[1]) * _UNITS[found[2][0]]


def grant(home: Path, gate: str, until: float, *, once: bool) -> None:
    revoke(home, gate)
    write_atomically(_path(home, gate, "once" if once else "until"), f"{until!r} {time.time()!r}".encode())


def revoke(home: Path, gate: str) -> None:
    for path in Home(home).lifts.glob(f"{gate}.*"):
        path.unlink(missing_ok=True)


def is_granted(home: Path, gate: str, now: float, call: str = "") -> bool:
    """`call` names the call, where the host reports one to several hooks: leave that it has used holds for them all."""
    return any(_expiry(_path(home, gate, kind)) > now for kind in ("until", "once", call) if kind)


def in_force(home: Path, gate: str, now: float) -> tuple[float, bool] | None:
    """Until when there is leave, and whether it is for one call."""
    leaves = ((_expiry(_path(home, gate, kind)), kind == "once") for kind in ("until", "once"))
    return next((leave for leave in leaves if leave[0] > now), None)


def use(home: Path, gate: str, now: float, call: str = "") -> bool:
    """Of several calls at once, only one gets leave that was given once."""
    if _expiry(_path(home, gate, "until")) > now:
        return True
    used = _path(home, gate, call or "used")
    try:
        _path(home, gate, "once").replace(used)
    except OSError:
        return bool(call) and _expiry(used) > now
    with contextlib.suppress(OSError):
        write_atomically(used, repr(now + _SAME_CALL_SECONDS).encode())
    return True


def _expiry(path: Path) -> float:
    """Leave that was given in the future came from a wrong clock, and would hold the gate open until then."""
    try:
        until, *given = map(float, path.read_bytes().split())
        return 0 if given and given[0] > time.time() + _SKEW else until
    except (OSError, ValueError):
        return 0


def _path(home: Path, gate: str, kind: str) -> Path:
    return Home(home).lifts / f"{gate}.{kind}"
