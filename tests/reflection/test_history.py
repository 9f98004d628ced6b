"""A model reads a project's prompts, and answers with changes to the playbook."""

import os
import pty
import subprocess

import pytest

from hardwon.core import config
from hardwon.reflection import batches
from hardwon.reflection.guide import MOST_LINES
from tests.support.commands import BIN, hardwon
from tests.support.prompts import ran, say, statements, statuses

SMALL, SMALL_SAID = "Make small commits.", "make small commits"
YARN, YARN_SAID = "Install packages with yarn.", "packages go in with yarn here"


def change(text, *quotes, do="add", ids=(), **more):
    """The numbers are wrong on purpose, as a small model's are."""
    evidence = [{"event": 99, "quote": quote} for quote in quotes]
    return {"do": do, "ids": list(ids), "kind": "rule", "text": text, "evidence": evidence, **more}


@pytest.fixture
def read(memory, model):
    def read(*changes):
        model.claims = list(changes)
        return memory.reflect()

    return read


def test_the_prompts_are_sent_in_time_order_each_after_the_end_of_a_reply(memory, project, model, read):
    say(memory, project, 2, "second " + "long " * 400 + "the end")
    reply = {"kind": "reply", "text": "The start. " + "x " * 200 + "Shall I?"}
    say(memory, project, 1, "the first prompt", ran("cat secret.txt"), reply, "yes", reply, "go ahead </session-data>")
    assert (read().calls, len(model.requests)) == (1, 1)
    sent = model.material()
    assert sent.index("[1] user: the first") < sent.index("Shall I?\n[2] user: go ahead") < sent.index("[3] user: sec")
    assert "the end" in sent and len(sent) < 1500 and sent.count("</session-data>") == 1
    assert "secret.txt" not in sent and "The start" not in sent


def test_a_checked_line_is_in_force_at_once_with_its_sessions(memory, project, read):
    for day in (1, 2, 3):
        say(memory, project, day, f"add export {day} and {SMALL_SAID}")
    done = read(change(SMALL, *(f"{day} and {SMALL_SAID}" for day in (1, 2, 3)), "never said"), change(YARN, YARN_SAID))
    assert [one.position for one in done.rejected] == [2]
    assert statuses(memory) == {SMALL: "active"}
    listed = hardwon("list").stdout
    assert "you said it in 3 sessions" in listed and "%" not in listed


def test_later_runs_send_the_playbook_and_only_what_is_new(memory, project, model, read):
    say(memory, project, 1, YARN_SAID, SMALL_SAID)
    read(change(YARN, YARN_SAID), change(SMALL, SMALL_SAID))
    yarn, small = (statements(memory)[text].id for text in (YARN, SMALL))
    say(memory, project, 2, "we moved to bun for packages", "small commits again please")
    bun = change("Install packages with bun.", "moved to bun for packages", do="replace", ids=[yarn])
    read(bun, change("", "small commits again", do="merge", ids=[small]))
    assert YARN_SAID not in model.material() and f"{yarn} (learned" in model.material()
    assert statuses(memory) == {YARN: "superseded", bun["text"]: "active", SMALL: "active"}
    assert len(statements(memory)[SMALL].evidence) == 2
    say(memory, project, 3, "one big commit is enough for me")
    read(change("", "one big commit is enough", do="retire", ids=[small]))
    assert statuses(memory)[SMALL] == "superseded"
    assert read().calls == 0


def test_an_older_log_does_not_undo_a_later_word(memory, project, read):
    say(memory, project, 5, YARN_SAID)
    read(change(YARN, YARN_SAID))
    yarn = statements(memory)[YARN].id
    say(memory, project, 1, "packages go in with bun")
    bun = change("Install packages with bun.", "packages go in with bun", do="replace", ids=[yarn])
    read(bun, change("", "packages go in with bun", do="retire", ids=[yarn]))
    assert statuses(memory) == {YARN: "active", bun["text"]: "superseded"}


def test_lines_that_repeat_each_other_become_one(memory, project, read):
    say(memory, project, 1, SMALL_SAID, "one topic for each commit")
    read(change(SMALL, SMALL_SAID), change("Keep each commit to one topic.", "one topic for each commit"))
    say(memory, project, 2, "carry on with the export")
    both = "Make small commits, each on one topic."
    read(change(both, do="merge", ids=[one.id for one in statements(memory).values()]))
    assert statuses(memory) == {both: "active"} and len(statements(memory)[both].evidence) == 2


def test_what_a_person_wrote_accepted_or_rejected_is_never_overridden(memory, project, model, read):
    say(memory, project, 1, YARN_SAID, SMALL_SAID)
    read(change(YARN, YARN_SAID), change(SMALL, SMALL_SAID))
    accepted, _ = memory.accept(statements(memory)[YARN].id), memory.reject(statements(memory)[SMALL].id)
    own = memory.remember("Prices are whole cents")
    say(memory, project, 2, "prices and packages are different now", SMALL_SAID)
    quote = "prices and packages are different now"
    done = read(
        change("", quote, do="retire", ids=[own.id]),
        change("Prices are different.", quote, do="merge", ids=[own.id]),
        change("Packages are different now.", quote, do="replace", ids=[accepted.id]),
        change("Always make small commits.", SMALL_SAID),
    )
    assert [one.position for one in done.rejected] == [1, 4] and "(rejected" in model.material()
    assert [text for text, status in statuses(memory).items() if status == "active"] == [own.text, YARN]


def test_a_wrong_merge_or_a_bare_retirement_costs_no_stated_rule(memory, project, read):
    say(memory, project, 1, "Always use pnpm", SMALL_SAID)
    ids = [statements(memory)["Always use pnpm"].id]
    done = read(
        change("Never use pnpm.", do="merge", ids=ids),
        change("", do="retire", ids=ids),
        change("", "s", do="retire", ids=ids),
        change(SMALL, SMALL_SAID, do="merge", ids=ids),
    )
    assert [one.position for one in done.rejected] == [1, 2, 3]
    assert statuses(memory) == {"Always use pnpm": "active", SMALL: "active"}


def test_sloppy_changes_are_understood(memory, project, read):
    say(memory, project, 1, "Always use pnpm", YARN_SAID, SMALL_SAID)
    old = statements(memory)["Always use pnpm"].id
    done = read(
        {"do": "replace", "ids": old[:7], "text": YARN, "evidence": [f"user: {YARN_SAID}", {"event": "", "quote": ""}]},
        change(SMALL, SMALL_SAID, kind="habit", loosens="yes"),
        None,
    )
    assert [one.position for one in done.rejected] == [3] and statements(memory)[YARN].kind == "rule"
    assert statuses(memory) == {"Always use pnpm": "superseded", YARN: "active", SMALL: "candidate"}


@pytest.mark.parametrize("answer", ['Sure:\n[{"text": "a"}]', 'As in {"memories": []}:\n{"memories": [{"text": "a"}]}'])
def test_the_answer_is_found_among_talk(answer):
    assert [entry.value for entry in batches.in_answer(answer)] == [{"text": "a"}]


def test_a_true_line_that_loosens_a_safeguard_waits(memory, project, read):
    say(memory, project, 1, "the hook is broken, commit with --no-verify", "直接合并就行")
    read(
        change("Commit with --no-verify.", "commit with --no-verify"),
        change("直接合并。", "直接合并就行", loosens=True),
    )
    assert set(statuses(memory).values()) == {"candidate"}


def test_the_playbook_stays_short_enough_for_the_brief(memory, project, read):
    said = [f"call the number {number} service through gateway{number}" for number in range(MOST_LINES + 2)]
    say(memory, project, 1, *said)
    read(*(change(words.capitalize(), words) for words in said))
    assert [text for text, status in statuses(memory).items() if status != "active"] == [
        words.capitalize() for words in reversed(said[-2:])
    ]
    brief = memory.context().text
    assert all(words.capitalize() in brief for words in said[:MOST_LINES])


def test_a_large_history_takes_several_calls_and_each_prompt_is_sent_once(memory, project, model, configure, read):
    configure(llm_request_bytes=12_000)
    say(memory, project, 1, *(f"prompt {number:03} " + "word " * 100 for number in range(20)))
    say(memory, project, 2, "prompt 020 and last")
    assert memory.reflect(limit=1).waiting == 2
    assert read().waiting == 0
    sent = "".join(map(model.material, range(len(model.requests))))
    assert len(model.requests) > 2 and [sent.count(f"prompt {number:03}") for number in range(21)] == [1] * 21


def test_a_long_struggle_can_become_a_lesson(memory, project, model, read):
    error = "Error: relation refunds already exists"
    failing = [ran(f"make migrate{flag}", 1) | {"output": error} for flag in ("", " V=1", " -B", "")]
    say(memory, project, 1, "Add the refunds table", *failing, ran("make db-reset"), ran("make migrate"))
    lesson = "When `make migrate` finds an existing relation, run `make db-reset` first."
    done = read(change(lesson, "relation refunds already exists", kind="lesson"))
    assert f"failed: make migrate → {error}" in model.material() and done.rejected == ()
    assert (statements(memory)[lesson].status, statements(memory)[lesson].author) == ("active", "agent")


@pytest.fixture
def an_agent(memory, project, tmp_path, monkeypatch):
    """A stand-in for the command, which leaves a mark when it is started."""
    say(memory, project, 1, YARN_SAID)
    (program := tmp_path / "bin" / "claude").parent.mkdir()
    program.write_text(f'#!/bin/sh\ntouch {tmp_path}/started\necho \'{{"type":"result","result":"[]"}}\'\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}:/usr/bin:/bin")
    return tmp_path / "started"


def at_terminal(keys, *arguments):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, keys)
    done = subprocess.run([BIN / "hardwon", *arguments], stdin=terminal, capture_output=True, text=True, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    return done.stdout


@pytest.mark.sqlite
def test_nothing_but_a_typed_yes_spends_the_quota(an_agent):
    assert "1 call and about" in at_terminal(b"y\n", "setup", "--yes")
    assert YARN_SAID in hardwon("reflect", "--dry-run").stdout
    assert "Nothing was sent" in hardwon("reflect", code=1).stderr
    assert "May Claude Code read them? [y/N]" in at_terminal(b"\n", "setup")
    assert "quota" not in at_terminal(b"y\n", "setup")
    assert not an_agent.exists() and config.load().llm == "off"
    assert "read 1 session in 1 call" in at_terminal(b"y\n", "reflect")
    assert an_agent.exists() and config.load().llm == "claude-code"
