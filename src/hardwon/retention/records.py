"""What retention removed."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Expired:
    outputs: int
    telemetry: int  # rows
