"""Tries each hidden check on the untouched repository, on the wrong solution and on the right one."""

from benchmarks.helping import history, tasks
from benchmarks.helping.trials import Trial


def misjudged(root, chosen):
    """The task and attempt of each wrong verdict."""
    for source in {task.history for task in chosen}:
        origin = root / "private" / source.stem
        history.act_out(source, origin / "repository", origin / "logs")
    found = []
    for task in chosen:
        if not task.fault(root / "private" / task.repository / "repository", ""):
            found.append((task.name, "untouched", None))
        for attempt in ("wrong", "right"):
            trial = Trial(root, f"{task.name}-{attempt}", task, "without")
            tasks.solve(getattr(task, attempt), trial.folder, trial.lay_out())
            if ((fault := task.fault(trial.folder, trial.read("started.log"))) is None) != (attempt == "right"):
                found.append((task.name, attempt, fault))
    return found
