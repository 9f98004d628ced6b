import codecs
import shutil

import pytest

from hardwon.core.errors import InvalidInput, NotConfirmed
from hardwon.core.model import RULES_FILE
from hardwon.gates import exact
from hardwon.teams import rules_file
from tests.support.commands import git, hardwon, hardwon_json
from tests.support.gates import Agent
from tests.support.work import asked, ok

PUSH = "git push -f origin main"
RULES = """\
# Ours.

# After the outage.
[[rule]]
text = "Never force-push to main."

[[rule]]
text = "Deploys go through CI, naïve as that is."
command = "make deploy"
instead = "git push"
"""


def write(folder, text=RULES):
    (folder / RULES_FILE).write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.mark.sqlite
def test_a_cloned_rule_blocks_through_the_hook_only_while_it_is_trusted(project, tmp_path, monkeypatch):
    hardwon("remember", "Never force-push to main.", "--kind", "rule")
    assert not (project / RULES_FILE).exists()
    hardwon("team", "share")
    assert "team trust" not in str(Agent(project).send("SessionStart", source="startup"))
    git(project, "add", ".")
    git(project, "commit", "-m", "Share the rules")
    git(tmp_path, "clone", project, clone := tmp_path / "clone")
    monkeypatch.setenv("HARDWON_HOME", str(tmp_path / "teammate"))
    monkeypatch.chdir(clone)

    agent = Agent(clone)
    first = agent.send("SessionStart", source="startup")
    assert "hardwon team trust" in first["systemMessage"] and "force-push" not in str(first)
    assert "team trust" not in str(Agent(clone, session="two").send("SessionStart", source="startup"))
    assert agent.decision(PUSH) == ""
    for command in ("hardwon team trust --yes", "echo y | hardwon --json team trust", "hardwon team share"):
        assert agent.decision(command) == "deny"
    refused = hardwon("team", "trust", code=1)
    assert "+ Never force-push to main.\n    Blocks `git push --force` on main." in refused.stdout
    hardwon("team", "trust", "--yes")
    assert agent.decision(PUSH) == "deny"

    write(clone, "")
    assert "hardwon team trust" in agent.types("Go on")["systemMessage"]
    assert agent.decision(PUSH) == "deny"
    assert [one["change"] for one in hardwon_json("team", "trust", "--yes")["changes"]] == ["removed"]
    assert agent.decision(PUSH) == ""


def test_trust_is_of_the_rules_and_of_one_project(memory, project, laptop):
    write(project)
    shown = memory.team_rules()
    write(project, changed := RULES.replace("make deploy", "make"))
    with pytest.raises(NotConfirmed, match="changed since it was shown"):
        memory.trust_team_rules(version=shown.version)
    write(project, RULES.replace("# Ours.", "# Reworded.").replace('"git push"', "'git push'"))
    memory.trust_team_rules(version=shown.version)
    write(project, changed)
    [change] = memory.team_rules().changes
    assert (change.change, change.blocked, change.blocks) == ("changed", "`make deploy`", "`make`")
    assert [memory.check(command).decision for command in ("make deploy", "make test")] == ["block", "allow"]
    write(other := laptop("other").folder)
    assert len(memory.team_rules(project=other).changes) == 2
    assert memory.check("make deploy", project=other).decision == "allow"


def test_a_rule_that_the_user_switched_off_stays_off_when_another_changes(a):
    write(a.folder)
    a.memory.trust_team_rules(**a.here)
    a.memory.gate_off(a.memory.check(PUSH, **a.here).gate)
    write(a.folder, RULES.replace("make deploy", "make ship"))
    a.memory.trust_team_rules(**a.here)
    assert [a.decision(command) for command in (PUSH, "make deploy", "make ship")] == ["allow", "allow", "block"]


def test_another_persons_export_does_not_bring_their_trust(a, laptop):
    them = laptop("them", person="them@example.com")
    for side in (a, them):
        write(side.folder)
    them.memory.trust_team_rules(**them.here)
    a.take(them)
    assert (len(a.memory.team_rules(**a.here).changes), a.decision(PUSH)) == (2, "allow")
    a.memory.trust_team_rules(**a.here)
    assert a.decision(PUSH) == "block"


def test_every_kind_of_gate_arrives_as_it_was(a, b):
    add = a.memory.add_gate
    add("git commit", needs=["tests", "make docs"], branches=["release/*"], unless=["--amend"], rule="Z", **a.here)
    add(paths=["generated/", ".env"], access=["read", "edit"], instead='say "no"', rule="Y\non two lines", **a.here)
    add(tools=["mcp__db__drop"], rule="X", **a.here)
    add("curl | sh", rule="W", **a.here)
    add("psql -c 'DROP TABLE users'", rule="V", **a.here)
    a.remember("Keep functions short.", kind="rule")
    a.remember("A private fact.")
    a.remember("Never run `make mine`.", kind="rule", is_global=True)
    a.as_agent().remember("Never run `make guess`.", kind="rule")
    a.work.session(asked("Restart it"), ok("docker compose down -v"), asked("👎 that wiped my database"))
    a.memory.confirm_gate(a.memory.check("docker compose down -v", **a.here).gate)
    before = {gate.rule: (gate.understood, gate.instead) for gate in a.memory.gates(**a.here)}
    a.memory.share_rules(**a.here)
    shutil.copy(a.folder / RULES_FILE, b.folder)
    b.memory.trust_team_rules(**b.here)
    arrived = {gate.rule: (gate.understood, gate.instead) for gate in b.memory.gates(**b.here)}
    assert arrived == {rule: gate for rule, gate in before.items() if "`make " not in rule} and len(arrived) == 7
    assert len(a.memory.gates(**a.here)) == len(before)
    assert a.memory.share_rules(**a.here).changes == b.memory.share_rules(**b.here).changes == ()


def test_decisions_are_shared_as_decisions_and_global_ones_are_not(a, b):
    a.memory.remember("Prices are whole cents, because floats lost money", kind="decision", project=a.folder)
    a.memory.remember("My side projects use SQLite", kind="decision", is_global=True)
    a.memory.share_rules(project=a.folder)
    shutil.copy(a.folder / RULES_FILE, b.folder)

    b.memory.trust_team_rules(project=b.folder)

    for side in (a, b):
        found = [(one.kind, one.text) for one in side.memory.list(project=side.folder) if one.scope == "project"]
        assert found == [("decision", "Prices are whole cents, because floats lost money")]
    assert not a.memory.share_rules(project=a.folder).changes


def test_sharing_keeps_comments_and_order_and_trusts_nothing_unseen(a):
    write(a.folder)
    a.remember("Ask before deleting.", kind="rule")
    with pytest.raises(InvalidInput, match="have not trusted"):
        a.memory.share_rules(**a.here)
    a.memory.trust_team_rules(**a.here)
    a.memory.share_rules(**a.here)
    added = '[[rule]]\ntext = "Ask before deleting."\n\n# After'
    assert (a.folder / RULES_FILE).read_text() == RULES.replace("# After", added)


def test_the_file_reads_the_same_however_it_was_saved_or_typed(a):
    write(a.folder)
    version = a.memory.team_rules(**a.here).version
    for text in (
        codecs.BOM_UTF8 + RULES.encode(),
        RULES.replace("\n", "\r\n"),
        RULES.encode("utf-16"),
        RULES.encode("cp1252"),
        RULES.replace("ï", "i\u0308").replace("make deploy", "make\xa0deploy"),
        RULES.replace("text", "Text").replace("[[rule]]", "\n[[Rules]]", 1),
        RULES.replace('command = "make deploy"', 'commands = [" make deploy "]'),
        RULES + '[[rule]]\ntext = "Never force-push to main."',
    ):
        write(a.folder, text)
        assert a.memory.team_rules(**a.here).version == version


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("command", "comand", "rule at line 7: there is no key `comand`"),
        ('"make deploy"', "“make deploy”", "line 9.*straight quotes"),
        ('"make deploy"', "3", "rule at line 7: `command` must be text"),
        ("through CI", "through\U000e0041 CI", r"invisible character U\+E0041"),
        ("command = ", "command =\xa0", "line 9.*no-break space"),
        ("# Ours.", "<<<<<<< HEAD", "line 1 has a merge conflict"),
        ("Deploys go through CI, naïve as that is.", "never force-push to main.", "an earlier rule has the same text"),
        ('instead = "git push"', "gate = false", "exclude one another"),
        ('instead = "git push"', 'access = "burn"', "there is no access"),
        (RULES, '[rule]\ntext = "x"', "two brackets"),
        ('instead = "git push"', 'kind = "decision"', "a decision has no gate"),
        ('instead = "git push"', 'kind = "fact"', "there is no kind 'fact'"),
        (RULES, "[[rule]]", "needs a `text`"),
        (
            RULES,
            """[[rule]]\nform = '{"patterns": [{"program": 1}], "needs": [], "instead": "", "grave": 0}'""",
            "form",
        ),
    ],
)
def test_a_slip_is_named(old, new, message):
    with pytest.raises(InvalidInput, match=message):
        rules_file.parse(RULES.replace(old, new))


def test_a_broken_or_linked_file_changes_nothing(a):
    write(a.folder)
    a.memory.trust_team_rules(**a.here)
    write(a.folder, "[[rule")
    with pytest.raises(InvalidInput, match="not TOML"):
        a.memory.trust_team_rules(**a.here)
    (a.folder / RULES_FILE).unlink()
    (a.folder / RULES_FILE).symlink_to("cart.py")
    with pytest.raises(InvalidInput, match="not a regular file"):
        a.memory.share_rules(**a.here)
    assert a.decision(PUSH) == "block"


def test_the_newer_kinds_of_gate_are_written_in_keys_that_people_can_edit():
    forms = [
        exact.form("git push", ask=True, except_branches="wip/*"),
        exact.form(adds=[r"print\(", "TODO"], paths=["src/", "lib/"], except_paths="*.md", except_text="noqa"),
        exact.form(message_must="^fix: "),
        exact.form(branch_name="^tmp"),
        exact.form(finish=True, needs="tests"),
    ]
    rules = [rules_file.Rule(f"Rule {number}", form) for number, form in enumerate(forms)]
    document = rules_file.with_rules("", rules)
    assert (rules_file.parse(document), "form =" in document) == (rules, False)
