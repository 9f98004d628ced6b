import random

import pytest

from hardwon.core.redact import redact
from hardwon.outputs import streams
from tests.outputs.reports import noise

BODY = "".join(f"MIIEvQIBADANBgkqhkiG9w0BAQEFAASC{n:032}\n" for n in range(50))
SECRETS = {
    "key block": f"-----BEGIN PRIVATE KEY-----\n{BODY}-----END PRIVATE KEY-----\n",
    "private span": "<private>one\n" + noise(20) + "<private>two</private> three</private>\n",
    "value on the next line": "password: |\n  hunter2hunter2\n",
    "token": "ghp_" + "a1B2" * 9 + " ",
}


def passed_through(data, size):
    redactor = streams.Redactor()
    chunks = [chunk for at in range(0, len(data), size) for chunk in redactor.feed(data[at : at + size])]
    return [streams.encoded(chunk) for chunk in [*chunks, *redactor.feed(b"", last=True)]]


@pytest.mark.parametrize("name", SECRETS)
@pytest.mark.parametrize("filler", ["some words\n", "no newline "])
def test_a_secret_is_removed_wherever_a_chunk_ends(name, filler):
    rng, padding = random.Random(3), filler * 30_000
    for _ in range(6):
        lead = streams.CHUNK - rng.choice([0, 997]) - rng.randrange(len(SECRETS[name]))
        text = padding[:lead] + " " + SECRETS[name] + padding[:60_000]
        chunks = passed_through(text.encode(), rng.choice([lead + 4, 4099]))
        assert len(chunks) > 1
        assert b"".join(chunks).decode() == redact(text) != text


def test_a_private_span_may_be_longer_than_any_chunk():
    assert b"".join(passed_through(f"a<private>{noise(30_000)}</private>b".encode(), 5000)) == b"a[private]b"


def test_any_bytes_come_back():
    data = random.Random(5).randbytes(600_000) + "é<€\r\n".encode() * 999
    assert b"".join(passed_through(data, 4097)) == data


def test_colour_cannot_hide_a_secret_and_other_lines_keep_theirs():
    data = b"\x1b[32mok\x1b[0m\r\nkey ghp_a1B2a1B2a1B2a1B2a1\x1b[1mB2a1B2a1B2\x1b[0m\n"
    assert b"".join(passed_through(data, 9)) == b"\x1b[32mok\x1b[0m\r\nkey [redacted]\n"
