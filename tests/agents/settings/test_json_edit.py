import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.core.errors import ConfigError

LAYOUTS = {
    "two spaces": '{\n  "a": 1,\n  "list": [\n    1\n  ]\n}\n',
    "tabs and CRLF": '{\r\n\t"a": 1,\r\n\t"list": [\r\n\t\t1\r\n\t]\r\n}',
    "CR": '{\r  "a": 1,\r  "list": [\r    1\r  ]\r}',
    "one line": '{"a": 1, "list": [1]}',
    "minified": '{"a":1,"list":[1]}',
    "padded": '{ "a": 1, "list": [ 1 ] }',
    "trailing commas": '{\n  "a": 1,\n  "list": [1,],\n}\n',
    "comments": '// top\n{\n  "a": 1, // one\n  "list": [\n    1 // first\n    // , 2\n  ] /* end */\n}\n// bottom',
    "blank lines": '\n{\n\n    "a": 1,  \n\n    "list": [\n        1  \n\n    ]  \n\n}\n\n',
    "brackets on the last line": '{\n  "a": 1,\n  "list": [\n    1]}',
}


def document(text):
    return JsonDocument(text, "settings.json")


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_adding_then_removing_gives_back_the_same_text(text):
    edited = document(text)
    edited.set(["new", "deep"], {"é": [True]})
    edited.append(["list"], {"b": None})
    assert document(edited.text).get([]) == {"a": 1, "list": [1, {"b": None}], "new": {"deep": {"é": [True]}}}
    edited.remove(["list", 1])
    edited.remove(["new"])
    assert edited.text == text


def test_new_text_follows_the_files_layout():
    edited = document('{\r\n\t"a": 1, // why\r\n}')
    edited.append(["b"], 2)
    assert edited.text == '{\r\n\t"a": 1, // why\r\n\t"b": [\r\n\t\t2\r\n\t],\r\n}'


@pytest.mark.parametrize("text", ["", "\n", "// nothing yet", "{}", "{ }", '{"a": null}', "{ // none\n}"])
def test_an_empty_document_can_be_filled(text):
    edited = document(text)
    edited.append(["a", "b"], 1)
    assert document(edited.text).get([]) == {"a": {"b": [1]}}
    assert edited.text.count("//") == text.count("//")


def test_of_two_members_with_one_name_the_last_is_edited():
    edited = document('{"a": [1], "a": [2]}')
    edited.append(["a"], 3)
    assert edited.text == '{"a": [1], "a": [2, 3]}'


def test_an_empty_list_that_holds_a_comment_is_not_pruned():
    edited = document('{"a": [ /* later */ ], "b": [ ]}')
    edited.prune(["a"])
    edited.prune(["b"])
    assert edited.text == '{"a": [ /* later */ ]}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": 1\n"b": 2}', "line 3: .*Expecting ','"),
        ('{\r\n"a": tru}', "line 2: .*Expecting value"),
        ("{\n'a': 1}", "line 2: .*double quotes"),
        ('{\n"a": "C:\\Users"}', "line 2: .*Invalid .escape"),
        ('{\n"a": "open\n}', "line 2: .*control character"),
        ('{"a": [1,\n', "line 2: .*Expecting value"),
        ('{"a": [,]}', "line 1: .*Expecting value"),
        ('{"NaN": 1,\n"a": [NaN]}', "line 2: .*Expecting value"),
        ("{}\n{}", "line 2: .*Extra data"),
        ("{} /* open", "line 1: .*Extra data"),
        ("\n[]", "line 2: the whole file should be an object"),
        ('{"a":' + "[" * 500_000, "too deep"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_document_is_refused_with_its_line(text, message):
    with pytest.raises(ConfigError, match=f"settings.json, .*{message}"):
        document(text)


def test_a_value_of_the_wrong_type_is_not_overwritten():
    edited = document('{\n"hooks": {\n"Stop": "say done"}}')
    with pytest.raises(ConfigError, match=r"line 3: hooks\.Stop should be a list"):
        edited.append(["hooks", "Stop"], 1)


GAPS = st.sampled_from(["", "", " ", "\n", "\n  ", "\r\n\t", " // note\n", "/* note */", "\n// note\n\n"])
VALUES = st.recursive(
    st.none() | st.integers() | st.text('a/*"\\,]é', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=5,
)


def scrawl(draw, value):
    """JSON as untidy as a person might leave it."""
    if isinstance(value, dict):
        items, brackets = [f'{draw(GAPS)}"{key}"{draw(GAPS)}:{scrawl(draw, item)}' for key, item in value.items()], "{}"
    elif isinstance(value, list):
        items, brackets = [scrawl(draw, item) for item in value], "[]"
    else:
        return draw(GAPS) + json.dumps(value) + draw(GAPS)
    trailing = "," if items and draw(st.booleans()) else ""
    return draw(GAPS) + brackets[0] + ",".join(items) + trailing + draw(GAPS) + brackets[1] + draw(GAPS)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.data(), st.lists(st.integers(), max_size=4), VALUES, VALUES)
def test_edits_change_the_meaning_as_asked_and_lose_no_comment(data, numbers, other, added):
    text = scrawl(data.draw, {"other": other, "list": numbers})
    edited = document(text)
    edited.append(["list"], added)
    edited.set(["new"], added)
    expected = [*numbers, added]
    while expected:
        assert document(edited.text).get([]) == {"other": other, "list": expected, "new": added}
        index = data.draw(st.integers(0, len(expected) - 1))
        edited.remove(["list", index])
        del expected[index]
    edited.remove(["new"])
    assert document(edited.text).get([]) == {"other": other, "list": []}
    assert edited.text.count("note") == text.count("note")
