"""The two ways from bytes to text: for what a person saved or piped, and for what a program wrote."""

import contextlib
import json

from hardwon.core.errors import InvalidInput

BOM = "\ufeff"  # in text that someone else decoded, such as an argument or a patch


def encoding_of(data: bytes) -> str:
    """Of what a program wrote, by its first four bytes. The codec takes off a byte order mark."""
    found = json.detect_encoding(data)
    # Zeros that a crash left are likelier than unmarked UTF-32.
    return "utf-8" if found.startswith("utf-32-") else found


def text_of(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252, without its byte order mark. Raises `InvalidInput` for anything else."""
    encodings = ["utf_8", "utf_16", "cp1252"]
    if b"\0" in data:  # without any, a few accented words could pass for Chinese in UTF-16
        encodings += ["utf_16_le", "utf_16_be"]
    else:
        # Valid UTF-8 is not left to a guess, which is wrong for one short text in fifty and costs 30 ms to import.
        with contextlib.suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    if (match := from_bytes(data, cp_isolation=encodings, threshold=1.0, preemptive_behaviour=False).best()) is None:
        raise InvalidInput("it is not text in UTF-8, UTF-16 or Windows-1252")
    return str(match)
