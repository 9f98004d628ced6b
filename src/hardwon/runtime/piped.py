"""Text on stdin, which Windows PowerShell pipes as UTF-16."""

import sys

from hardwon.core.decoding import text_of
from hardwon.core.errors import InvalidInput


def piped_text() -> str:
    try:
        return text_of(sys.stdin.buffer.read())
    except InvalidInput as error:
        raise InvalidInput(f"Cannot read stdin: {error}.") from error
