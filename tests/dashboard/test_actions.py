"""What the buttons do."""

import os
import time

import pytest

import hardwon
from hardwon.core.errors import NotFound
from hardwon.reports.pages.gates import gate_standing
from tests.support import prompts
from tests.support.actors import as_agent
from tests.support.dashboard import visiting
from tests.support.stories import Live

PUSH = "git push -f origin main"


def test_accepting_editing_and_rejecting_empty_the_queue(memory, project, visitor):
    said = ("Always store prices as whole cents.", "Never edit the lock file by hand.", "From now on, use uv.")
    prompts.say(memory, project, 1, *said)
    accepted, edited, rejected = memory.review()

    assert visitor.press(f"/memory/{accepted.id}/accept", back="/review?project=all#row-1").total == 2
    page = visitor.press(f"/memory/{edited.id}/edit", text="Größe:\r\nkeep it small", kind="lesson")
    assert "Saved." in page.text and edited.evidence[0].quote in page.text
    assert "Nothing waits for you" in visitor.press(f"/memory/{rejected.id}/reject", back="/review").text
    now = {text: (one.author, one.kind) for text, one in prompts.statements(memory).items()}
    assert now == {accepted.text: ("user", accepted.kind), "Größe:\nkeep it small": ("user", "lesson")}


def test_thumbs_archiving_restoring_and_forgetting(memory, visitor):
    fact = as_agent(memory).remember("The shop sells tea")
    visitor.press(f"/memory/{fact.id}/up")
    raised = memory.show(fact.id).confidence
    visitor.press(f"/memory/{fact.id}/down", note="It sells coffee too")
    assert fact.confidence < raised > memory.show(fact.id).confidence

    assert "Restore" in visitor.press(f"/memory/{fact.id}/archive").text
    assert fact.text not in memory.context().text
    visitor.press(f"/memory/{fact.id}/restore")
    assert fact.text in memory.context().text

    assert "Forgotten" in visitor.press(f"/memory/{fact.id}/forget").text
    assert fact.text not in visitor.open("/search", q="tea").text
    with pytest.raises(NotFound):
        memory.show(fact.id)


def test_the_forget_button_takes_nothing_but_a_memory(memory, project, visitor):
    prompts.say(memory, project, 1, "Add prices")
    assert visitor.post("/memory/day-1/forget").status in (400, 404)
    assert memory.stats().prompts == 1


def test_a_gate_is_lifted_restored_and_switched(memory, visitor):
    id = memory.remember("Never force-push to main", kind="rule").id
    for verb, form, shown, decision in (
        ("lift", {"for": "15m"}, "Lifted until", "allow"),
        ("restore", {}, "The lift has ended", "block"),
        ("off", {}, "Turn on", "allow"),
        ("on", {}, "Turn off", "block"),
        ("lift", {"for": ""}, "Lifted for one call", "allow"),
    ):
        assert shown in visitor.press(f"/gate/{id}/{verb}", **form).text
        assert memory.check(PUSH).decision == decision
        assert f"is-{decision}" in visitor.open("/gates/verdict", command=PUSH).html


def test_confirming_makes_an_agents_gate_block(memory, visitor):
    id = as_agent(memory).remember("Never force-push to main", kind="rule").id
    memory.accept(id)
    memory.gate_off(id)
    visitor.press(f"/gate/{id}/confirm")
    assert memory.check(PUSH).decision == "block" and gate_standing(memory, id).firm


def test_a_refused_change_names_its_cause_and_loses_nothing(memory, visitor):
    id = memory.remember("Never force-push to main", kind="rule").id
    for path, form, status, cause in (
        (f"/memory/{id}/edit", {"text": "  "}, 400, "empty"),
        (f"/memory/{id}/edit", {"text": "My new words", "kind": "poem"}, 400, "My new words"),
        (f"/memory/{id}/edit", {"text": "x" * 2**20}, 413, "1 MB"),
        (f"/memory/{id}/archive", {"back": "//shop.example/"}, 400, "`back`"),
        ("/memory/chosen/reject", {}, 400, "at least one"),
        ("/memory/chosen/reject", {f"seen:{id}": "otherwise"}, 409, "It now says"),
        (f"/gate/{id}/off", {f"seen:{id}": "otherwise"}, 409, "has changed"),
        ("/memory/new/add", {"command": "a && b", "text": "My rule"}, 400, "My rule"),
        ("/history/nobody/agree", {}, 400, "nobody"),
        (f"/memory/{id}/shred", {}, 404, "no such action"),
        (f"/gate/{id}/lift", {"for": "a while"}, 400, "a while"),
    ):
        answer = visitor.post(path, **form)
        assert (answer.status, cause in answer.text) == (status, True), answer.text
    assert [one.id for one in memory.list()] == [id] and memory.check(PUSH).decision == "block"


def test_an_edit_says_what_became_of_the_gate(memory, visitor):
    id = memory.remember("Never force-push to main").id
    assert "Its gate has ended." in visitor.press(f"/memory/{id}/edit", text="Never force-push on Fridays").text


def test_an_edit_is_redacted(memory, visitor):
    id, key = memory.remember("The deploy key is in the vault").id, "ghp_" + "a1B2" * 9
    page = visitor.press(f"/memory/{id}/edit", text=f"The deploy key is {key}")
    assert key not in page.html and "redacted" in page.text.lower()


def test_a_setting_that_a_variable_overrides_is_not_reported_as_changed(local, project, monkeypatch):
    local.remember("The shop sells tea")
    monkeypatch.setenv("HARDWON_EXCLUDE", "/srv/clinic")
    with visiting(local) as visitor:
        answer = visitor.post(f"/project/{local.projects()[0].id}/exclude")
    assert answer.status == 400 and "HARDWON_EXCLUDE" in answer.text


def test_a_warning_and_a_loop_notice_can_be_called_wrong(local, project):
    prompts.say(local, project, 1, "From now on, never run `make docs`.")

    def session():
        live = Live(project)
        told = live.before("Bash", command="make docs") + live.runs("make docs", "built")
        told += "".join(live.runs("pytest", error="AssertionError: assert 1 == 2") for _ in range(4))
        return live.id, ["goes against a rule" in told, "pytest" in told]

    id, effects = session()
    assert effects == [True, True]
    local.learn()
    with visiting(local) as visitor:
        buttons = {form["action"].partition("?")[0] for form in visitor.open("/session", id=id).having("action")}
        assert sorted(button.rpartition("/")[2] for button in buttons) == ["mute", "off"]
        for button in buttons:
            visitor.press(button)
    assert session()[1] == [False, False]


@pytest.mark.full
def test_agreeing_has_the_worker_ask_the_agent(local, project, tmp_path, monkeypatch):
    (program := tmp_path / "codex").write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    prompts.say(local, project, 1, "Add prices to the basket")
    monkeypatch.setenv("HARDWON_WORKER", "on")
    try:
        with hardwon.open() as memory, visiting(memory) as visitor:
            assert "in the background" in visitor.press("/history/codex/agree").text
        deadline = time.monotonic() + 120
        while not (tmp_path / "asked").exists():
            assert time.monotonic() < deadline
            time.sleep(0.2)
    finally:
        local.stop_worker()
