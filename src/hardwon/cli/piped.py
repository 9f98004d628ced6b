"""Text on stdin, which Windows PowerShell pipes as UTF-16."""

import sys

from hardwon.errors import InvalidInput
from hardwon.text.decoding import text_of


def piped_text() -> str:
    try:
        return text_of(sys.stdin.buffer.read())
    except InvalidInput as error:
        raise InvalidInput(f"Cannot read stdin: {error}.") from error
