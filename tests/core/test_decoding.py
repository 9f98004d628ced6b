import random

import pytest

from hardwon.core.decoding import text_of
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


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(InvalidInput, match="not text"):
        text_of(random.Random(1).randbytes(2000))
