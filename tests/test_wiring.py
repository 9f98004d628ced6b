"""The wiring is only strings, so these check what the type checker and the import linter cannot."""

import inspect
import json
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from typing import get_args

import click
import grimp
import pytest

from hardwon import Hardwon, wiring
from hardwon.agents.base import Moment
from hardwon.core.loading import load
from hardwon.hook import client
from hardwon.runtime.job import Job
from hardwon.runtime.page import Templates
from hardwon.runtime.sections import Section
from hardwon.runtime.snapshots import Snapshot
from hardwon.runtime.tool import Tool
from tests.support.commands import hardwon
from tests.support.outside import ROOT
from tests.support.stories import Live

TABLES = {name: value for name, value in vars(wiring).items() if name.isupper()}
KINDS = {
    "COMMANDS": click.Command,
    "SUBCOMMANDS": click.Command,
    "BRIEF_SECTIONS": Section,
    "TOOLS": Tool,
    "TEMPLATES": Templates,
    "JOBS": Job,
    "SNAPSHOTS": Snapshot,
}


def names_in(entry):
    if isinstance(entry, str):
        return [entry]
    if isinstance(entry, tuple):  # a command, its example and its use
        return [entry[0]]
    return [name for part in (entry.values() if isinstance(entry, dict) else entry) for name in names_in(part)]


@pytest.mark.parametrize("table", TABLES)
def test_every_name_resolves(table):
    parts = [load(name) for name in names_in(TABLES[table])]
    assert parts and all(isinstance(part, KINDS.get(table, object)) for part in parts)


def test_every_name_resolves_without_the_postgres_extra():
    script = "import sys; sys.modules['psycopg'] = None\n"
    script += "from hardwon.core.loading import load; [*map(load, sys.argv[1:])]"
    subprocess.run([sys.executable, "-c", script, "api:Hardwon", *names_in(TABLES)], check=True)


def test_every_moment_has_its_advisers():
    assert set(wiring.ADVISERS) == set(get_args(Moment))


def test_no_module_imports_itself_by_any_way_round():
    """Imports inside functions and those for types count too."""
    graph = grimp.build_graph("hardwon", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "hardwon.hook.fallback" in imports["hardwon.hook.client"]
    TopologicalSorter(imports).prepare()  # its error names the circle


def test_a_feature_without_a_layer_is_imported_by_no_other():
    layers = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["contracts"][0][
        "layers"
    ]
    graph, listed = grimp.build_graph("hardwon", cache_dir=None), set(" ".join(layers).split())
    for folder in graph.find_children("hardwon"):
        if folder.rpartition(".")[2] not in listed:
            importers = graph.find_downstream_modules(folder, as_package=True)
            assert importers <= {"hardwon", "hardwon.api", "hardwon.results"}, f"list {folder} among the layers"


def test_tool_hooks_load_nothing_heavy(project):
    hardwon("remember", "Never run `terraform destroy`", "--kind", "rule")
    hardwon("remember", "Invoices are rounded to whole cents", "--file", "billing.py")
    live, loaded, said = Live(project), set(), ""
    live.starts()
    for payload in (
        live.payload("PreToolUse", tool_name="Bash", tool_input={"command": "terraform destroy"}),
        live.payload("PreToolUse", tool_name="Edit", tool_input={"file_path": str(project / "billing.py")}),
        live.payload("PostToolUse", tool_name="Bash", tool_input={"command": "pytest"}, tool_response={"stdout": "ok"}),
        live.payload("PostToolUseFailure", tool_name="Bash", tool_input={"command": "go"}, error="go: not found"),
    ):
        command = [sys.executable, "-X", "importtime", client.__file__, "claude-code"]
        done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, check=True)
        loaded |= {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        said += done.stdout
    assert "deny" in said and "hardwon.hook.advice" in loaded
    assert not loaded & {"click", "numpy", "sqlite3", "psycopg", "pydantic", "subprocess", "hardwon.store"}


def test_every_method_of_the_api_is_a_marked_action():
    methods = {name: method for name, method in vars(Hardwon).items() if not name.startswith("_")}
    innermost = {name: inspect.unwrap(method) for name, method in methods.items()}
    unmarked = {name for name, method in methods.items() if not hasattr(method, "fresh")}
    # A mark would end before a generator had begun, so one catches up by itself.
    assert unmarked == {name for name, function in innermost.items() if inspect.isgeneratorfunction(function)}
    assert unmarked == {"output_bytes"}
