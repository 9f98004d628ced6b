"""The manual stays true to the product."""

import inspect
import re
import runpy
import shlex
import subprocess
from dataclasses import fields

import click
import pytest

from hardwon import Hardwon
from hardwon.cli.root import cli
from hardwon.core import config
from hardwon.core.config import Config
from tests.support import forks
from tests.support.commands import BIN, hardwon, hardwon_json
from tests.support.examples import parsed
from tests.support.outside import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"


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


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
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


def session_on(page):
    """The commands of a page, each with the output that is shown for it."""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text_of(page), re.DOTALL):
        if language == "console":
            yield from (step.split("\n", 1) for step in re.split(r"(?m)^\$ ", block)[1:])
        elif language == "sh" and page == TUTORIAL:
            yield block, ""


def without_ids_and_dates(text):
    return re.sub(r"\b[a-z][0-9a-f]{12,16}\b|\d{4}-\d\d-\d\d", "#", text)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_a_session_at_the_console_prints_what_is_shown(page, project):
    steps = list(session_on(page))
    script = f'hardwon() {{ {shlex.join(forks.relayed(BIN / "hardwon"))} "$@"; }}\nexec 2>&1\n'
    script += "".join(f'{command}\necho "<exit $?>"\n' for command, _ in steps)
    printed = subprocess.run(["bash", "-c", script], input="", capture_output=True, text=True, timeout=300).stdout

    for (command, shown), (output, code) in zip(steps, re.findall(r"(?s)(.*?)<exit (\d+)>\n", printed), strict=True):
        parts = re.split(r"(?m)^\.\.\.\n", without_ids_and_dates(shown))
        expected = r"(?:.*\n)*".join(map(re.escape, parts))
        assert code == "0" and re.fullmatch(expected, without_ids_and_dates(output)), f"$ {command}\n{output}"


@pytest.mark.sqlite
def test_each_rule_that_the_guide_suggests_makes_a_gate(memory, project):
    table = text_of("docs/gates.md").partition("| To control |")[2].partition("\n\n")[0]
    rules = [rule for row in table.splitlines()[2:] for rule in re.split(r"(?<=\.) ", row.split("|")[2].strip())]
    assert {memory.remember(rule).gate.state for rule in rules} == {"block", "ask"}


def test_the_files_that_the_manual_shows_are_read(project, home):
    page = "docs/interfaces.md"
    (home / "events.jsonl").write_text(*blocks(page, "jsonl"))
    assert hardwon_json("import", home / "events.jsonl")["tool_calls"] == 2

    (project / "hardwon-rules.toml").write_text(*blocks(page, "toml"))
    hardwon("team", "trust", "--yes")
    assert hardwon_json("gate", "check", "npm publish")["decision"] == "block"

    lesson, task = blocks(page, "markdown")
    (home / "lesson.md").write_text(lesson)
    hardwon("lessons", "import", home / "lesson.md")
    assert "alembic upgrade" in hardwon("lessons", "list").stdout
    (home / "backfill.md").write_text(task)
    (home / "add-ledger-table.md").write_text("---\ntitle: Add the ledger table\n---\n")
    hardwon("task", "import", home / "backfill.md", home / "add-ledger-table.md")
    assert "Needs a quiet hour" in hardwon("task", "list").stdout

    (settings := config.find_home() / "config.toml").write_text(*blocks("docs/settings.md", "toml"))
    assert config.load(environ={}, home=settings.parent).brief_tokens == 1500


def commands(group, path=()):
    for name in group.list_commands(None):
        one = group.get_command(None, name)
        yield from commands(one, (*path, name)) if isinstance(one, click.Group) else [(" ".join([*path, name]), one)]


def test_the_python_page_names_the_method_of_each_command_that_is_called_otherwise():
    listed, known = {}, dict(commands(cli))
    for cells in re.findall(r"(?m)^\| (`.*) \| (.*) \|$", text_of("docs/interfaces.md").split("\n## ")[2]):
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
    [example] = blocks("docs/interfaces.md", "python")
    exec(example, names := {})
    assert names["short"].id
