"""What `doctor` returns."""

from dataclasses import dataclass

from hardwon.core.findings import Check
from hardwon.repair.records import Repaired


@dataclass(frozen=True, slots=True)
class Diagnosis:
    ok: bool  # nothing is broken, though there may be warnings
    checks: tuple[Check, ...]
    repaired: Repaired | None = None  # by `doctor --repair`, before the checks
