"""Loads the parts that `hardwon.wiring` names."""

from importlib import import_module
from typing import Any


def load(name: str) -> Any:
    module, _, attribute = name.partition(":")
    found = import_module(f"hardwon.{module}")
    return getattr(found, attribute) if attribute else found
