import pytest

from hardwon.core.errors import InvalidInput
from hardwon.memories.triggers import Matcher, checked
from hardwon.results import Triggers


def matcher(**given):
    return Matcher({"lesson": checked(Triggers(**given))})


@pytest.mark.parametrize(
    ("keyword", "hit", "miss"),
    [
        ("git commit", "then GIT\n  commit.", "git commits"),
        ("test", "run auth_test.py", "the latest"),
        ("--force", "git push --force", "brute force"),
        ("c++", "in C++20", "in c"),
        ("migrat*", "Migrations fail", "emigrate"),
        ("数据库", "迁移数据库之前", "数据"),
        ("café au lait", "un CAFÉ au lait", "un cafe au lait"),
        ("docker", "用docker运行", "dockerd"),
        ("a.b", "a.b", "axb"),
        ("npm ci", "npm\xa0ci", "npm-ci"),
    ],
)
def test_keywords(keyword, hit, miss):
    found = matcher(keywords=(keyword,))
    assert (found.in_text(hit), found.in_text(miss)) == ({"lesson"}, set())


@pytest.mark.parametrize(
    ("glob", "hit", "miss"),
    [
        ("*.sql", "db/001.sql", "db/001.sqlite"),
        ("src/*.py", "src/a.py", "src/deep/a.py"),
        ("src/**/*.{ts,tsx}", "src/a.tsx", "lib/src/a.ts"),
        ("migrations/", "app/migrations/1.py", "old_migrations/1.py"),
        ("v[!0].txt", "v1.txt", "v0.txt"),
        ("docs\\*.md", "docs/a.md", "a.md"),
    ],
)
def test_globs(glob, hit, miss):
    found = matcher(files=(glob,))
    assert [found.in_call("Edit", "edit", "", [file]) for file in (hit, miss)] == [{"lesson"}, set()]


def test_tools_by_name_by_action_and_by_wildcard():
    assert matcher(tools=("Bash",)).in_call("exec_command", "shell", "ls", [])
    assert matcher(tools=("patch",)).in_call("Edit", "edit", "", [])
    assert matcher(tools=("mcp__github__*",)).in_call("mcp__github__merge", "other", "", [])
    assert not matcher(tools=("webfetch",)).in_call("Read", "read", "", [])
    assert not matcher(tools=("shell",), keywords=("git commit",)).in_call("Bash", "shell", "ls", [])


def test_a_pattern_that_would_backtrack_for_ever_returns():
    found = matcher(patterns=(r"^(a+)+$", r"(x|xx)*y"))
    assert not found.in_text("a" * 3000 + "!") and not found.in_text("x" * 3000)
    assert found.in_text("first\naaa\nlast")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"patterns": ("(open",)}, "unclosed"),
        ({"patterns": ("a(?=b)",)}, "look-around"),
        ({"patterns": (r"\pL{900}",)}, "too large"),
        ({"keywords": ("*",)}, "everything"),
        ({"files": ("{1..5000}.png",)}, "over 1,000 names"),
        ({"tools": (" ",)}, "empty"),
    ],
)
def test_bad_triggers_name_their_cause(given, cause):
    with pytest.raises(InvalidInput, match=cause):
        checked(Triggers(**given))
