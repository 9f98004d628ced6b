"""The manual stays true to the product."""

import inspect
import re
import runpy
import shlex
from dataclasses import fields

import click
import pytest

from hardwon import Hardwon
from hardwon.cli.root import cli
from hardwon.core import config
from hardwon.core.config import Config
from tests.support.commands import hardwon, hardwon_json
from tests.support.examples import parsed
from tests.support.outside import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / name).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```(?:{language})\n(.*?)```", text_of(page), re.DOTALL)


def test_the_command_reference_is_current():
    page = runpy.run_path(ROOT / "scripts" / "command_reference.py")["page"]()
    assert text_of("docs/commands.md") == page, "run: python scripts/command_reference.py > docs/commands.md"


def test_every_setting_is_described():
    names = {field.name for field in fields(Config)} - {"home"}
    assert names - set(re.findall(r"`(\w+)`", text_of("docs/settings.md"))) == set()


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text_of("README.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_exist(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    assert set(re.findall(r"(?:^|`|\$ )hardwon ([a-z]+)\b", text, re.MULTILINE)) <= set(cli.entries)


def test_every_command_line_in_the_manual_parses():
    shell = "\n".join(block for page in PAGES for block in blocks(page, "sh|console")).replace("\\\n", "")
    lines = re.findall(r"^(?:\$ )?hardwon ([a-z].*)", shell, re.MULTILINE)
    assert len([parsed(line) for line in lines]) > 50


@pytest.mark.parametrize("page", ["README.md", "docs/gates.md"])
def test_a_session_at_the_console_prints_what_is_shown(page, project):
    def plain(text):
        return re.sub(r"\bm[0-9a-f]{12}\b", "ID", text).splitlines()

    for step in re.split(r"^\$ hardwon ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        line, _, shown = step.partition("\n")
        printed = plain(hardwon(*shlex.split(line)).stdout)
        assert shown and [one for one in plain(shown) if one not in printed] == []


def test_the_files_that_the_manual_shows_are_read(project, home):
    (home / "events.jsonl").write_text(*blocks("docs/import.md", "jsonl"))
    assert hardwon_json("import", home / "events.jsonl")["tool_calls"] == 2
    (project / "hardwon-rules.toml").write_text(*blocks("docs/teams.md", "toml"))
    hardwon("team", "trust", "--yes")
    assert hardwon_json("gate", "check", "npm publish")["decision"] == "block"
    for page in ("docs/notes.md", "docs/reflection.md"):
        (settings := config.find_home() / "config.toml").write_text(*blocks(page, "toml"))
        assert config.load(environ={}, home=settings.parent) != Config(settings.parent)


def commands(group, path=()):
    for name in group.list_commands(None):
        one = group.get_command(None, name)
        yield from commands(one, (*path, name)) if isinstance(one, click.Group) else [(" ".join([*path, name]), one)]


def test_the_python_page_names_the_method_of_each_command_that_is_called_otherwise():
    listed, known = {}, dict(commands(cli))
    for cells in re.findall(r"(?m)^\| (`.*) \| (.*) \|$", text_of("docs/python.md")):
        names, methods = (re.findall("`(.*?)`", cell) for cell in cells)
        assert all(hasattr(Hardwon, method) for method in methods)
        listed |= dict(zip(names, methods or [None] * len(names), strict=False))
    for name, command in known.items():
        if re.sub("[ -]", "_", name) not in vars(Hardwon) and name not in listed:
            called = re.findall(r"\.(\w+)\(", inspect.getsource(inspect.unwrap(command.callback)))
            assert not {getattr(one, "__name__", "") for one in vars(Hardwon).values()} & {*called}, name
    for name, method in listed.items():
        command = known.get(name) or known[name.rpartition(" ")[0]]
        assert not method or getattr(Hardwon, method).__name__ in inspect.getsource(inspect.getmodule(command.callback))


def test_the_python_example_runs(database, project):
    [example] = blocks("docs/python.md", "python")
    exec(example, names := {})
    assert names["short"].id
