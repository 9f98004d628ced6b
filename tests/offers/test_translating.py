"""Rules that an agent or a model puts into exact form."""

import json
import shlex
import sys

import pytest

from hardwon.core.errors import InvalidInput, NotFound
from tests.gates.test_lifecycle import happen
from tests.support.actors import as_agent
from tests.support.commands import hardwon, hardwon_json

RULE = "mainブランチに強制プッシュしてはいけない"
FORCE = "git push -f origin main"
GOOD = {"gate": {"command": ["git push --force"], "branches": ["main"]}, "stops": [FORCE], "allows": ["git push -f"]}


def answer(id, **changes):
    return f"Here it is:\n```json\n{json.dumps([{'id': id, **GOOD, **changes}])}\n```"


def asked(request):
    return [json.loads(line) for line in request.splitlines() if line.startswith('{"id"')]


def test_an_agents_translation_warns_until_the_user_accepts_it(memory, project):
    id = memory.remember(RULE).id
    assert asked(hardwon("gate", "translate").stdout) == [{"id": id, "rule": RULE}]
    (offer,) = as_agent(memory).translate_rules(answer=answer(id)).offers
    assert (offer.understood, memory.check(FORCE).decision) == ("`git push --force` on main", "warn")
    with pytest.raises(NotFound):
        as_agent(memory).translate_rules(answer=answer(id, gate={"command": "ls"}))
    assert memory.gate_offers().offers == (offer,)
    hardwon("gate", "accept", id)
    assert (memory.check(FORCE).decision, memory.gate_offers().offers) == ("block", ())
    assert memory.correct(id, RULE + "。").gate.state == "block"


def test_the_model_is_asked_once_more_about_a_translation_that_fails(project, tmp_path, monkeypatch):
    id, model = hardwon_json("remember", RULE)["id"], tmp_path / "model.py"
    answers = [answer(id, gate={"command": "git push"}), answer(id)]
    model.write_text(f"import sys; print({answers!r}['It stops `git push -f`' in sys.stdin.read()])")
    monkeypatch.setenv("HARDWON_LLM", "command")
    monkeypatch.setenv("HARDWON_LLM_COMMAND", shlex.join([sys.executable, str(model)]))
    done = hardwon_json("gate", "translate")
    assert ([one["understood"] for one in done["offers"]], done["untranslated"]) == (["`git push --force` on main"], [])
    hardwon("remember", "Never do the other thing")
    assert "no entry" in hardwon_json("gate", "translate", code=1)["untranslated"][0]["reason"]
    model.write_text("print('Sorry.')")
    assert "not JSON" in hardwon("gate", "translate", code=1).stderr


def test_an_edit_does_not_confirm_a_translation(memory, project):
    id = memory.remember(RULE).id
    memory.translate_rules(answer=answer(id))
    assert memory.correct(id, RULE + "。").gate.state == "warn"


def test_the_replay_is_shown_and_keeps_a_translation_that_meets_ordinary_work_quiet(memory, project):
    happen(memory, project, "one", *[f"$ {FORCE}"] * 3, ago=60)
    said = hardwon("gate", "translate", "--answer", "-", stdin=answer(memory.remember(RULE).id)).stdout
    assert ("broken 3 times in the last month" in said, memory.check(FORCE).decision) == (True, "allow")


def test_a_rule_from_a_file_does_nothing_until_it_is_accepted(memory, project):
    (project / "AGENTS.md").write_text(f"## Git\n- {RULE}\n", "utf-8")
    (rule,) = asked(memory.translate_rules().request)
    as_agent(memory).translate_rules(answer=answer(rule["id"]))
    assert (rule["under"], memory.check(FORCE).decision, RULE in memory.context().text) == ("Git", "allow", False)
    memory.accept_offers()
    assert (memory.check(FORCE).decision, memory.translate_rules().request) == ("block", None)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"gate": {"command": "git push"}}, "It stops `git push -f`"),
        ({"stops": ["git push origin main"]}, "It lets `git push origin main` through"),
        ({"allows": []}, "one in"),
        ({"allows": [{}]}, "none may be empty"),
        ({"allows": [{"ran": "ls"}]}, "allows.0.ran"),
        ({"gate": {"commands": ["ls"]}}, "no part `commands`"),
        ({"gate": {"command": "ls", "ask": "no"}}, "true or false"),
        ({"gate": {"adds": "("}}, "not a usable pattern"),
    ],
)
def test_a_translation_that_fails_a_check_is_refused_with_the_cause(project, changes, reason):
    id = hardwon_json("remember", RULE)["id"]
    done = hardwon_json("gate", "translate", "--answer", "-", stdin=answer(id, **changes), code=1)
    assert reason in done["untranslated"][0]["reason"]
    assert hardwon_json("gate", "list")["gates"][0]["understood"] is None


@pytest.mark.parametrize("text", ["", "Sorry.", "[1]", '[{"id": "m', "[" * 5000])
def test_an_answer_that_is_no_list_of_entries_is_an_error(memory, project, text):
    with pytest.raises(InvalidInput, match="JSON"):
        memory.translate_rules(answer=text)
