import pytest
import yaml

from hardwon.agents.settings.yaml_list import YamlList
from hardwon.core.errors import ConfigError

ITEM = "/my: home/é #1, [x].md"
REVERSIBLE = [
    "model: x",
    "# mine\n\nmodel: x  # why\n\n# the end\n",
    "---\nmodel: x\n...\n",
    "  model: x\n  dark: true\n",
    "prompt: |\n  two\n  lines\n",
    "alias:\n  - a:b\n",
    "read:\n  - a-b.md  # first\n  # - off.md\n  - 'c.md'  # last\nmodel: x\n",
    "read:\n- a.md",
    "read: [a.md, b.md]  # both\n",
    "read: [\n  a.md,  # one\n  b.md\n]\n",
    "read: []\n",
    "read: [old.md]\nread: [new.md]\n",
    "# read: [x]\nalias: &a [b]\nother: *a\n",
]
OTHERS = ["", "# all comments", "---\n", "{}", "{model: x}", "read:\nmodel: x\n", "read: ~\n", "read: a.md  # one\n"]
OTHERS += ["read: a, b.md\n", "read: >-\n  a.md\n", "read: [a.md,]\n", "read:\n  a.md\n"]


def listed(text):
    return YamlList(text, "conf.yml", "read")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("text", REVERSIBLE + OTHERS)
def test_an_item_goes_in_and_comes_out_and_nothing_else_changes(text, newline):
    original = text.replace("\n", newline)
    document, others = listed(original), (yaml.safe_load(text) or {}) | {"read": None}
    theirs = document.items
    document.append(ITEM)
    assert yaml.safe_load(document.text) == others | {"read": [*theirs, ITEM]}
    assert document.text.count("#") == original.count("#") + 1
    document.remove(len(theirs))
    assert listed(document.text).items == theirs
    assert isinstance(yaml.safe_load(document.text), dict), "Aider refuses a file that has no keys"
    assert document.text == original or text in OTHERS


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("read: [ours, a]", "read: [a]"),
        ("read:\n  - ours\n  - a\n", "read:\n  - a\n"),
        ("read:\n  - ours # why\n  - a\n", "read:\n   # why\n  - a\n"),
        ("read: ours\n", "read: []\n"),
    ],
)
def test_an_item_comes_out_from_where_the_user_has_moved_it(text, left):
    document = listed(text)
    document.remove(0)
    assert document.text == left


@pytest.mark.parametrize(
    "text",
    ["a: 1\nb: c: d\n", "a: 1\n\tb: 2\n", "\n- a\n", "a: 1\nread: {b: c}\n", "a: 1\nb: \0", "a: &x [b]\nread: *x"],
)
def test_a_file_that_cannot_be_edited_is_refused_with_its_line(text):
    with pytest.raises(ConfigError, match=r"conf\.yml, line 2: "):
        listed(text).append(ITEM)
