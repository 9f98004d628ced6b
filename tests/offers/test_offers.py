"""Gates for the rules in instruction files."""

import os
from pathlib import Path

import pytest

from hardwon.core.errors import InvalidInput, NotFound
from hardwon.offers import instructions
from tests.gates.test_lifecycle import happen
from tests.support.actors import as_agent
from tests.support.commands import hardwon, hardwon_json
from tests.support.gates import Agent

DOCUMENT = """\
# Shop

Run `make dev` to start.

## Rules

- **Never** run `git stash`: other agents
  share this checkout.
- Ask me before pushing
- Never hard-code prices

## Don't

- Use `yarn`
- edit `dist/`

## When releasing

- Never run `make test`

<!-- Never run `ls` -->
"""


def offered(memory):
    return [(one.source, one.understood.split(";")[0]) for one in memory.gate_offers().offers]


def test_rules_are_offered_with_how_often_they_were_broken_and_stop_nothing_until_accepted(memory, project):
    (project / "CLAUDE.md").write_text(DOCUMENT)
    (project / "AGENTS.md").symlink_to("CLAUDE.md")
    happen(memory, project, "old", "$ yarn", "$ yarn test", "$ git stash", ago=40 * 86_400)
    happen(memory, project, "new", "$ git stash", "$ echo git stash", "$ git stash pop", "$ git push", ago=60)
    found = memory.gate_offers()
    counts = [(one.source, one.broken, one.broken_last_month) for one in found.offers]
    assert counts == [("AGENTS.md:7", 3, 2), ("AGENTS.md:14", 2, 0), ("AGENTS.md:15", 0, 0), ("AGENTS.md:9", 1, 1)]
    assert (found.unread, memory.check("git stash").decision, memory.gates()) == (2, "allow", [])
    assert "broken 2 times in the last month" in hardwon().stdout

    memory.accept_offers(found.offers[0].id[:8])
    assert [memory.check(line).decision for line in ("git stash", "yarn")] == ["block", "allow"]
    memory.decline_offers(found.offers[1].id)
    hardwon("gate", "accept", "--all")
    assert [memory.check(line).decision for line in ("yarn", "git push", "make test")] == ["allow", "ask", "allow"]
    assert offered(memory) == []


def test_the_count_follows_a_sessions_switches_and_passed_tests(memory, project):
    (project / "CLAUDE.md").write_text("- Never commit to main\n- Run the tests before pushing")
    steps = [
        "git switch -c a",
        "git commit -m a",
        "git checkout main",
        "git commit -m b",
        "git -C . switch b",
        "git commit",
        "pytest",
    ]
    steps += ["echo a >> CHANGELOG.md", "rm -r __pycache__", "git push", "echo a >> a.py", "git push"]
    happen(memory, project, "one", *(f"$ {step}" for step in steps))
    assert [one.broken for one in memory.gate_offers().offers] == [1, 1]


def test_setup_names_the_rule_that_was_broken_most(memory, project):
    (project / "CLAUDE.md").write_text(DOCUMENT)
    happen(memory, project, "one", "$ yarn")
    said = hardwon("setup", "--yes", cwd=Path.home()).stdout
    assert "1. 1 call by your agents went against this rule in CLAUDE.md:14 of shop" in said
    assert "Next: `hardwon gate offers --project shop`" in said


def test_a_rule_that_has_a_gate_or_is_about_a_part_of_the_project_is_not_offered(memory, project):
    (project / "web").mkdir()
    (project / ".claude/rules").mkdir(parents=True)
    (project / "web/CLAUDE.md").write_text("Never run `pytest`")
    (project / ".claude/rules/api.md").write_text("---\npaths: api/**\n---\nNever run `npm`")
    (project / ".claude/rules/all.md").write_text("---\ndescription: All\n---\nNever use sudo\n\nNever run `dropdb`")
    memory.remember("Don't run dropdb")
    assert offered(memory) == [(".claude/rules/all.md:4", "`sudo`")]


def test_the_users_own_instructions_make_global_gates(memory, project):
    (Path.home() / ".claude").mkdir(exist_ok=True)
    (Path.home() / ".claude/CLAUDE.md").write_text("Never use sudo")
    assert offered(memory) == [("~/.claude/CLAUDE.md:1", "`sudo`")]
    assert [gate.scope for gate in memory.accept_offers()] == ["global"]


def test_only_the_user_accepts_and_a_wrong_id_changes_nothing(memory, project):
    (project / "CLAUDE.md").write_text(DOCUMENT)
    with pytest.raises(InvalidInput, match="Only the user"):
        as_agent(memory).accept_offers()
    with pytest.raises(NotFound):
        memory.accept_offers(memory.gate_offers().offers[0].id, "mffff")
    assert Agent(project).decision("hardwon gate accept --all") == "deny"
    assert hardwon_json("gate", "accept", code=2)["error"]
    assert memory.gates() == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(memory, project, encoding):
    (project / "CLAUDE.md").write_text(DOCUMENT)
    clean = offered(memory)
    (project / "CLAUDE.md").write_text(DOCUMENT, encoding, newline="\r\n")
    os.mkfifo(project / "GEMINI.md")
    assert offered(memory) == clean


@pytest.mark.parametrize(
    ("document", "rules"),
    [
        ("**NEVER run these commands:**\n- ❌ `a b` (slow)\n\nThen:\n- `c`", ["Never run `a b` (slow)"]),
        ("## ⛔ Forbidden commands\n```sh\na b  # wipes\n```", ["Never run `a b`"]),
        ("Never run:\n```sh\na b\n# do this instead\nc\n```", []),
        ("- Agents MUST NOT:\n  - commit `.env`\n- Run `a`", ["Never commit `.env`"]),
        ("### Ask first\n1. Adding dependencies", ["Ask before adding dependencies"]),
        ("- **Ask first:** Adding dependencies", ["Ask before adding dependencies"]),
        ("Before committing, run:\n- `make lint`", ["Before committing, run `make lint`"]),
        ("Never run `a`\nNever run `b`\nat night", ["Never run `a`", "Never run `b` at night"]),
        ("## Things that never worked\n- `a b`", []),
    ],
)
def test_an_item_is_read_with_its_heading(document, rules):
    assert [one.text for one in instructions.rules(document)] == rules
