import inspect
import re
import subprocess
import sys

import click
import pytest

from hardwon.cli.root import cli
from tests.support.commands import hardwon
from tests.support.examples import parsed


def leaves(command, path):
    if not isinstance(command, click.Group):
        return [(path, command)]
    return [leaf for name, one in command.commands.items() for leaf in leaves(one, f"{path} {name}")]


LEAVES = dict(leaf for name in cli.entries for leaf in leaves(cli.get_command(None, name), name))


def test_every_command_is_in_the_menu_once():
    named = [(entry.name, cli.command_named(entry.name).name) for entries in cli.menu.values() for entry in entries]
    assert named == [(name, name) for name in cli.entries]


def test_the_examples_in_the_menu_parse_and_fit_a_terminal():
    assert [parsed(entry.example).split()[0] for entry in cli.entries.values()] == list(cli.entries)
    lines = [" ".join(line.split()) for line in hardwon("help").stdout.splitlines()]
    assert [one.name for one in cli.entries.values() if f"{one.example} {one.purpose}" not in lines] == []


def test_the_first_help_fits_one_screen_and_leads_to_the_rest(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    screen = hardwon("--help").stdout
    assert len(screen.splitlines()) < 24 and max(map(len, screen.splitlines())) <= 80  # the prompt takes a line
    assert "setup" in screen and "packets" not in screen and "`hardwon help` lists every command" in screen


@pytest.mark.parametrize("words", [["search"], ["gate"], ["gate", "accept"]], ids=" ".join)
def test_help_explains_a_command_as_its_option_does(words):
    assert hardwon("help", *words).stdout == hardwon(*words, "--help").stdout


def test_help_for_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean `hardwon search`" in hardwon("help", "serach", code=2).stderr


@pytest.mark.parametrize("path", LEAVES)
def test_a_command_takes_json_and_its_help_has_an_example_that_parses(path):
    command = LEAVES[path]
    assert any("--json" in option.opts for option in command.params)
    assert [one.name for one in command.params if isinstance(one, click.Option) and not (one.help or one.hidden)] == []
    examples = inspect.cleandoc(command.help).partition("\b")[2].replace("\\\n", " ")
    assert {parsed(one) for one in re.findall(r"(?:^|\| )hardwon (.+)", examples, re.MULTILINE)} == {path}


@pytest.mark.parametrize(("typed", "meant"), [("serach", "search"), ("Doctor", "doctor"), ("rm", "forget")])
def test_a_mistyped_command_gets_a_suggestion(typed, meant):
    assert f"Did you mean `hardwon {meant}`" in hardwon(typed, code=2).stderr


def loaded_by(*arguments):
    code = "import atexit, sys, hardwon.cli; atexit.register(lambda: print(*sys.modules)); hardwon.cli.main()"
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True)
    return {name.removeprefix("hardwon.") for name in done.stdout.splitlines()[-1].split() if "hardwon." in name}


@pytest.mark.parametrize("option", ["--version", "--help"])
def test_help_and_version_load_no_command(option):
    assert loaded_by(option) == {
        "cli",
        "cli.exits",
        "cli.groups",
        "cli.root",
        "core",
        "core.errors",
        "core.loading",
        "core.version",
        "wiring",
    }
