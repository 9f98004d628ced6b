"""A small history that puts rows in every exported table, and the answers that a store with it must give.

Stores made from earlier versions of `fill` are committed, so only ever add to `fill`, and keep `check` true of them.
"""

import time

from hardwon.capture.session_queries import SessionQueries
from hardwon.lessons.queries import TrialQueries
from hardwon.results import HypothesisChange, Triggers
from tests.support.actors import as_agent
from tests.support.commands import make_repository
from tests.support.work import Work, asked, failed, ok, said

REMOTE = "https://example.com/acme/shop.git"
CART = "def total(items):\n    return sum(item.cents for item in items)\n"
LOG = b"".join(b"line %d: worker idle\n" % number for number in range(4000)) + b"caf\xe9 deadlock in refunds\n"
FORGOTTEN = "The staging badge number is zebra-77"


def clone(folder):
    make_repository(folder, REMOTE)
    (folder / "cart.py").write_text(CART)
    return folder


def fill(memory, folder):
    here, work = {"project": folder}, Work(memory, folder)
    patch = "+++ cart.py\n@@ -0,0 +1,2 @@\n" + "".join(f"+{line}\n" for line in CART.splitlines())
    work.session(
        asked("Add a cart total. Always use npm in this repo."),
        {"kind": "tool", "action": "edit", "files": ["cart.py"], "patch": patch, "status": "ok"},
        failed("pytest", "ModuleNotFoundError: No module named 'stripe'"),
        ok("pip install stripe", "Successfully installed stripe"),
        ok("pytest", "3 passed"),
        said("The cart total adds up whole cents."),
    )
    work.session(
        asked("From now on, use pnpm instead of npm. We decided to keep invoices in PostgreSQL."),
        ok("docker compose down -v", "Volume shop_db removed"),
        asked("👎 that wiped my database"),
        said("Sorry. Überweisungen and 日本語 stay as typed."),
    )
    work.session(asked(FORGOTTEN), said("Noted."))
    memory.forget("session-3")

    memory.remember("Never force-push to main.", kind="rule", **here)
    memory.gate_off(memory.add_gate("terraform apply", rule="Ask before applying Terraform.", **here).id)
    memory.share_rules(**here)
    memory.remember("Prefer short commit subjects.", kind="preference", is_global=True)
    memory.remember("`total` in cart.py returns cents.", tags=["money"], **here)
    lesson = memory.remember("Run migrations before seeding.", kind="lesson", triggers=Triggers(("seed",)), **here)
    memory.feedback("up", lesson.id, note="saved a reset", **here)
    memory.correct(memory.remember("Refunds take five days.", **here).id, "Refunds take three days.")
    memory.archive(memory.remember("The shop runs on one server.", **here).id)
    memory.forget(memory.remember("Tax is rounded per line.", **here).id)
    memory.remember("Tax is rounded per line.", **here)
    memory.accept(next(one.id for one in memory.list(**here) if "invoices" in one.text and one.kind == "decision"))
    for text in ("Prices include tax for all customers.", "Prices include tax for all the customers"):
        as_agent(memory).remember(text, **here)
    memory.tidy(apply=True, **here)

    schema = memory.add_task("Add the refunds table", state="done", **here)
    memory.add_task("Backfill refunds", next_action="Write the script", depends_on=[schema.id], **here)
    guess = HypothesisChange(text="The tax lookup is not cached", evidence=("cart.py",))
    memory.save_thread(question="Why is checkout slow?", hypotheses=[guess], **here)
    memory.compact(LOG, command="tail -n 5000 worker.log", **here)
    memory.checkpoint(session="session-1", note="Before the refunds work", **here)
    memory.onboard_mark_done("session-1")
    memory.mute(schema.id)
    session = SessionQueries(memory.store).named("session-2")[0]["id"]
    TrialQueries(memory.store).expose(
        {"memory": lesson.id, "session": session, "withheld": 0, "source": "prompt", "at": time.time()}
    )
    memory.learn()


def check(memory, folder):
    here = {"project": folder}

    def found(query):
        return [hit.text for hit in memory.search(query, **here)]

    def texts(**filters):
        return [one.text for one in memory.list(**filters, **here)]

    assert (memory.stats(**here).sessions, memory.stats(**here).tool_calls) == (2, 5)
    assert "Refunds take three days." in found("how long do refunds take")
    assert any("日本語" in text for text in found("Überweisungen"))
    assert not any("zebra" in text for text in found(FORGOTTEN))
    assert {"Prefer short commit subjects.", "Tax is rounded per line."} <= set(texts())
    assert "Refunds take five days." in texts(status="superseded")
    assert "The shop runs on one server." in texts(status="archived")
    assert sum(text.startswith("Prices include") for text in texts()) == 1
    [pnpm] = [one for one in memory.list(**here) if "pnpm" in one.text]
    assert pnpm.evidence[0].session == "session-2"
    assert memory.why(pnpm.id)
    commands = ("git push -f origin main", "docker compose down -v", "terraform apply")
    assert [memory.check(command, **here).decision for command in commands] == ["block", "warn", "allow"]
    assert "pip install stripe" in memory.fix("ModuleNotFoundError: No module named 'stripe'", **here).fixes[0].text
    assert [entry.session for entry in memory.journal(**here)] == ["session-2", "session-1"]
    assert memory.journal(**here)[1].goal == "Add a cart total. Always use npm in this repo."
    assert [(one.path, one.lines_surviving) for one in memory.ledger(**here).changes] == [("cart.py", 2)]
    assert [task.title for task in memory.ready_tasks(**here)] == ["Backfill refunds"]
    assert memory.threads(**here)[0].hypotheses[0].text == "The tax lookup is not cached"
    assert [one.triggers.keywords for one in memory.lessons(**here) if one.triggers] == [("seed",)]
    assert [one.note for one in memory.checkpoints(**here)] == ["Before the refunds work"]
    assert [one.session.session for one in memory.onboard_sample(**here)] == ["session-2"]
    assert memory.team_rules(**here).trusted == 1
    [output] = [hit.id for hit in memory.search("deadlock", **here) if hit.kind == "output"]
    assert b"".join(memory.output_bytes(output)) == LOG
