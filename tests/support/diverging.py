"""Random things that a user might do on a laptop, and what they can then see there."""

from hardwon.core.errors import HardwonError
from hardwon.results import Triggers
from tests.support.work import asked, failed, ok, said

ERROR = "ModuleNotFoundError: No module named 'stripe'"
CURE = (asked("Run the tests"), failed("pytest", ERROR), ok("pip install stripe"), ok("pytest", "3 passed"))
RULES = ("Never force-push to main.", "Never run `make deploy`.")
FACTS = ("Prices are whole cents.", "Refunds take three days.")
SESSIONS = (
    CURE,
    (asked("Always use pnpm here."), ok("pnpm install")),
    (asked("From now on, use yarn instead of pnpm."), said("Done.")),
    (asked("Never run `terraform destroy` here."),),
    (asked("Restart it"), ok("docker compose down -v"), asked("👎 that wiped my database")),
)


def act(side, rng, numbers):
    """One thing that a user might do, to something that this store has."""
    memory, here = side.memory, side.here

    def some(found):
        return rng.choice(sorted(found))

    def a_memory():
        return some((one.text, one.id) for one in memory.list(**here))[1]

    def a_task():
        return some(task.id for task in memory.tasks(state="all", **here))

    def a_session():
        return some(one.session for one in memory.sessions(**here))

    steps = [
        *[lambda: side.work.session(*rng.choice(SESSIONS), number=next(numbers))] * 4,
        lambda: side.remember(rng.choice(RULES), kind="rule"),
        lambda: rng.choice([side, side.as_agent()]).remember(rng.choice(FACTS)),
        lambda: memory.archive(a_memory()),
        lambda: memory.correct(a_memory(), rng.choice(FACTS)),
        lambda: rng.choice([memory.accept, memory.reject])(a_memory()),
        lambda: memory.feedback(rng.choice(["up", "down"]), a_memory(), **here),
        lambda: memory.set_triggers(a_memory(), Triggers((rng.choice(["cart", "tax"]),))),
        lambda: rng.choice([memory.gate_off, memory.gate_on, memory.confirm_gate])(a_memory()),
        lambda: memory.add_task(rng.choice(["Ship", "Test"]), **here),
        lambda: memory.update_task(a_task(), state=rng.choice(["active", "done"])),
        lambda: memory.forget(rng.choice([a_memory, a_task, a_session])()),
        lambda: memory.forget(rng.choice(memory.show(a_session()).events).id),
    ]
    try:
        rng.choice(steps)()
    except (IndexError, HardwonError):  # it has nothing of that kind yet
        side.remember(rng.choice(FACTS))


def answers(side):
    """What its user can see, without the ids that learning chose."""
    memory, here = side.memory, side.here
    statuses = ("active", "candidate", "superseded", "archived")
    return {
        "memories": sorted(
            (one.status, one.kind, one.text, one.author, str(one.triggers), one.confidence)
            for status in statuses
            for one in memory.list(status=status, **here)
        ),
        "gates": sorted((gate.rule, gate.state) for gate in memory.gates(**here)),
        "tasks": sorted((task.id, task.state) for task in memory.tasks(state="all", **here)),
        "events": sorted(one.id for row in memory.sessions(**here) for one in memory.show(row.session).events),
        "journal": [entry.text for entry in memory.journal(**here, limit=100)],
    }
