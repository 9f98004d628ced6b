"""Fits prose to the terminal, without breaking a path or an option in two."""

import shutil
import textwrap

_WIDTH = 100


def wrapped(text: str, first: str, others: str) -> list[str]:
    """Each line of `text` starts with `first`, and goes on after `others`."""
    width = min(shutil.get_terminal_size().columns, _WIDTH)
    wrapper = textwrap.TextWrapper(width, first, others, break_long_words=False, break_on_hyphens=False)
    return [part for row in text.splitlines() for part in wrapper.wrap(row)]
