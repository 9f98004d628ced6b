import json

import pytest

from hardwon.core.errors import InvalidInput
from hardwon.reflection import batches as claims

ENTRIES = [{"text": "Prices are in €, as cents", "kind": "fact", "tags": ["a", "b"]}, {"text": "CI uses node 22"}]
LINES = "\n".join(json.dumps(entry, ensure_ascii=False) for entry in ENTRIES)
WRAPPED = json.dumps({"memories": ENTRIES}, indent=2)


def read(entries):
    return [(one.text, one.kind, one.tags) for one in map(claims.change, entries)]


@pytest.mark.parametrize(
    "data",
    [
        LINES,
        WRAPPED,
        json.dumps(ENTRIES),
        json.dumps([entry | {"do": "Add."} for entry in ENTRIES]),
        f"```json\n{WRAPPED}\n```\n",
        ("\n\n" + LINES.replace("\n", "\r\n \r\n")).encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("cp1252"),
        "// for Hardwon\n" + LINES.replace('"fact"', '"Fact."'),
        json.dumps(ENTRIES).replace("}", ",}").replace("]", ", ]"),
        "\n".join(json.dumps(entry, indent=2) for entry in ENTRIES),
        LINES.replace('"text"', '"Text"').replace('"fact"', '" FACT"').replace('["a", "b"]', '"a, b"'),
    ],
)
def test_ordinary_files_read_alike(data):
    assert read(claims.in_batch(data)) == [(ENTRIES[0]["text"], "fact", ("a", "b")), ("CI uses node 22", "fact", ())]


def test_the_text_itself_is_only_composed():
    assert read(claims.in_batch('[{"text": "Cafe\u0301 has [1, ] and // too",},]'))[0][0] == "Café has [1, ] and // too"


def test_a_broken_line_costs_only_itself():
    first, broken, last = claims.in_batch(LINES.replace("\n", '\n\n{"text": "half\n'))
    assert [first.value, last.value, broken.line] == [*ENTRIES, 3]
    with pytest.raises(InvalidInput, match="not valid JSON"):
        claims.change(broken)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(" \n", "empty"), (WRAPPED[:-9], "line"), (json.dumps(ENTRIES)[:-1], "column"), (bytes(range(256)), "UTF-8")],
)
def test_an_unreadable_batch_names_its_cause(data, cause):
    with pytest.raises(InvalidInput, match=cause):
        claims.in_batch(data)


@pytest.mark.parametrize(
    "text", [WRAPPED, json.dumps(ENTRIES), f'<think>{{"memories": []}}?</think>Here:\n```json\n{WRAPPED}\n```\nDone.']
)
def test_an_answer_may_be_wrapped(text):
    assert [entry.value for entry in claims.in_answer(text)] == ENTRIES


@pytest.mark.parametrize("text", ["", "Sorry.", "{}", WRAPPED[:-9], '{"memories": "none"}', "[1]", "[" * 9999])
def test_a_malformed_answer_yields_nothing(text):
    with pytest.raises(InvalidInput):
        claims.in_answer(text)
