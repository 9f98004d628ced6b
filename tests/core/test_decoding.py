import random

import pytest

from hardwon.core.decoding import encoding_of, text_of
from hardwon.core.errors import InvalidInput

WESTERN = ["No ü", "It costs €5", "Use the café’s “naïve” build", "Größe\r\nzwei\r\n"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", WESTERN)
def test_a_text_reads_the_same_however_it_was_saved(text, encoding):
    assert text_of(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("text", ["", "→ ✓", "日本語のテキスト", "\x1b[31merror\x1b[0m größe"])
def test_any_script_reads_in_unicode(text, encoding):
    assert text_of(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_what_a_program_wrote_reads_in_any_unicode(encoding):
    data = '{"Größe": "日本語"}'.encode(encoding)
    assert data.decode(encoding_of(data)) == '{"Größe": "日本語"}'


def test_a_log_that_a_crash_began_with_zeros_is_still_utf8():
    assert encoding_of(bytes(8) + b'{"a": 1}') == "utf-8"


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(InvalidInput, match="not text"):
        text_of(random.Random(1).randbytes(2000))
