import contextlib
import json
import time

import pytest

import hardwon
from hardwon.capture import sanitise, spool, withholding
from hardwon.core.redact import former
from hardwon.exchange import framing
from hardwon.forgetting import traces
from hardwon.forgetting.traces import TraceQueries
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle
from hardwon.ledger import citations
from hardwon.outputs import streams
from hardwon.store import backups, migrations
from hardwon.store.upgrade import UpgradeQueries
from hardwon.upgrade import masking
from tests.support.commands import make_repository
from tests.support.stories import Live, Story, everything_on_disk

SECRET = "q7Rk(Zp2wXv9mLt4"
BODY = "the discount is plum percent"
LOGIN = f"docker login -u ci -p {SECRET[5:]}"
TOLD = f"Check the refunds page. The password for staging is {SECRET}"


@pytest.fixture
def earlier_release(memory, monkeypatch):
    """Within it, text is masked as store format 16 did. Afterwards the upgrade is due."""

    @contextlib.contextmanager
    def within():
        with monkeypatch.context() as patch:
            patch.setattr(sanitise, "redact", former.redact)
            patch.setattr(streams, "redact", former.redact)
            patch.setattr(sanitise, "redact_json", lambda value: value)
            patch.setattr(sanitise, "withheld", lambda call, *_: call)
            patch.setattr(withholding.Viewpoint, "objection", lambda *_: "")
            patch.setattr(spool, "FORMAT", 1)
            patch.setattr(citations, "_MOST", 0)  # it anchored a memory to files alone
            yield
        UpgradeQueries(memory.store).note(("", ""))

    return within


def held(memory):
    store = memory.store
    cells = (
        (one.name, name, row[name])
        for one in traces.holders()
        for row in TraceQueries(store).rows(one.name)
        for name in one.words
    )
    return "\n".join(traces.words(*cell) for cell in cells)


def asks(memory, live, text):
    runtime = InProcess(memory.config)
    handle("claude-code", json.dumps(live.payload("UserPromptSubmit", prompt=text)).encode(), {}, time.time(), runtime)
    runtime.runtime().close()


def fill(memory, project, client):
    story = Story(project).asks(TOLD).runs("printenv", f"REGION=north-2\nDB_PASSWORD={SECRET}")
    story.runs(f"redis-cli -a '{SECRET}' ping", "ERR no such host", failed=True).runs("cat ~/.netrc", BODY)
    story.calls("Read", {"file_path": f"{client}/terms.md"}, BODY).says("Done.").into(memory)
    memory.compact(f"starting\nDB_PASSWORD={SECRET}\ndone\n")
    (project / ".pgpass").write_text(BODY)
    memory.index(project / ".pgpass")
    memory.add_task(f"Rotate DB_PASSWORD={SECRET} on staging")
    memory.remember(f"Never run `{LOGIN}`.", kind="rule")
    memory.learn()
    return story


def test_an_old_store_loses_its_secrets_and_nothing_else(
    memory, database, project, tmp_path, earlier_release, monkeypatch
):
    store, home, client = memory.store, memory.config.home, make_repository(tmp_path / "client")
    with earlier_release():
        story = fill(memory, project, client)
    with store.transaction():
        backups.take(store, home, 16, migrations.statements(store.column_types, migrations.MIGRATIONS))
    assert SECRET in held(memory) and BODY in held(memory)
    memory.exclude(str(client))
    monkeypatch.setattr(masking, "_SECONDS", 0)  # a row at a time
    memory.learn()

    assert SECRET[5:] not in (text := held(memory)) and BODY not in text
    assert SECRET[5:].encode() not in everything_on_disk(home) and len(backups.stored(home)) == 1
    assert "REGION=north-2" in text and "Check the refunds page" in text
    assert [one.text for one in memory.list(kind="rule")] == ["Never run `docker login -u ci -p [redacted]`."]
    assert memory.check(LOGIN).decision == "block"
    assert memory.search("refunds page") and not memory.search("discount plum")
    output = next(iter(TraceQueries(store).rows("outputs")))
    assert output["size"] == len(b"".join(memory.output_bytes(output["id"])))

    events = len(memory.show(story.id).events)
    UpgradeQueries(store).note(("", ""))
    memory.import_logs([story.save("copy")])
    memory.learn()
    assert len(memory.show(story.id).events) == events and SECRET not in held(memory)


@pytest.mark.parametrize("prompt", [TOLD, "Why is secret: Uint8Array wrong?", f"{TOLD} for secret: Uint8Array"])
@pytest.mark.parametrize("is_forgotten", [False, True])
def test_a_log_neither_doubles_nor_revives_what_a_hook_stored_before(
    memory, project, earlier_release, prompt, is_forgotten
):
    story = Story(project).asks("Hello there").asks(prompt)
    with earlier_release():
        for text in ("Hello there", prompt):
            asks(memory, Live(project, story.id), text)
        if is_forgotten:
            memory.forget(memory.show(story.id).events[1].id)
    memory.learn()
    story.into(memory)
    assert len(memory.show(story.id).events) == 2 - is_forgotten


def test_a_forgotten_note_stays_forgotten(memory, project, earlier_release):
    (project / "AGENTS.md").write_text(f"# Staging\n\n{TOLD}\n\n# Tests\n\nThe tests need a running broker.\n")
    with earlier_release():
        memory.forget(memory.search("refunds page staging")[0].id)
    memory.learn()
    assert memory.search("running broker") and not memory.search("refunds page staging")


def test_a_spool_record_of_an_earlier_release_is_masked_whenever_it_arrives(memory, project, earlier_release):
    live, runtime = Live(project), InProcess(memory.config)
    call = {"tool_name": "Bash", "tool_input": {"command": "env"}, "tool_response": {"stdout": f"DB_PASSWORD={SECRET}"}}
    with earlier_release():
        handle("claude-code", json.dumps(live.payload("PostToolUse", **call)).encode(), {}, time.time(), runtime)
    UpgradeQueries(memory.store).note(None)
    memory.learn()
    assert "DB_PASSWORD=[redacted]" in held(memory)


def test_an_export_of_an_earlier_release_is_masked_on_its_way_in(
    project, tmp_path, memory, earlier_release, monkeypatch
):

    client = make_repository(tmp_path / "client")
    with earlier_release(), monkeypatch.context() as patch:
        fill(memory, project, client)
        patch.setattr(framing, "MIGRATIONS", migrations.MIGRATIONS[:16])
        memory.export(tmp_path / "old.jsonl")
    monkeypatch.delenv("HARDWON_DATABASE_URL", raising=False)
    monkeypatch.setenv("HARDWON_HOME", str(tmp_path / "other"))
    with hardwon.open() as other:
        other.exclude(str(client))
        other.import_export(tmp_path / "old.jsonl", trust=True)
        assert "REGION=north-2" in (text := held(other)) and "Never run" in text
        assert SECRET[5:] not in text and BODY not in text
        assert SECRET.encode() not in everything_on_disk(tmp_path / "other")
