"""Has an agent do small tasks twice, with Hardwon and without, and compares how many it gets right the first time.

    python -m benchmarks.helping run DIR --agent claude-code --env ANTHROPIC_API_KEY -- claude -p {task} ...
    python -m benchmarks.helping prepare DIR    # for a model with a shell and no hooks; then `score DIR`
    python -m benchmarks.helping                # only tries the hidden checks on the reference solutions

`run` starts the command in each task's repository, with a scratch HOME and a cleared environment. `{task}` stands for
the prompt; without it, the prompt is on standard input. The command needs whatever flags let the agent edit files, run
commands and run hooks unattended. It is not sandboxed. Tokens from MCP tools are not counted.

`prepare` writes DIR/players/ID for each task and arm. Give each to a fresh model, which follows REQUEST.md and works
only through `./act`. That sends Claude Code's hook payloads. Nothing else in DIR is for players. Both need Linux.

The histories are invented and model-written. `--set second` has new tasks, for measuring after a change that the main
set prompted. A share's interval is Wilson's, and that of the failures gone comes from resampling the tasks.
"""

import argparse
import os
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import bench
from benchmarks.helping import references, scoring, tasks, trials
from hardwon.worker import control as worker


def arguments(words):
    parser = argparse.ArgumentParser("python -m benchmarks.helping", description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    modes = parser.add_subparsers(dest="mode")
    run, prepare, score = (modes.add_parser(name) for name in ("run", "prepare", "score"))
    for mode in (run, prepare, score):
        mode.add_argument("dir", type=lambda text: Path(text).resolve())
    for mode in (run, prepare):
        mode.add_argument("--set", choices=tasks.SETS, default="main")
        mode.add_argument("--task", action="append", help="only this task; may be repeated")
        mode.add_argument("--jobs", type=int, default=1, help="trials at a time")
        mode.add_argument("--text-only", action="store_true", help="no embedding model and no worker")
    prepare.set_defaults(agent="claude-code")
    run.add_argument("--agent", required=True, help="as for `hardwon setup --agent`")
    run.add_argument("--env", action="append", default=[], metavar="NAME", help="pass this variable to the agent")
    run.add_argument("--home", type=Path, help="a folder whose files are copied into each scratch HOME")
    run.add_argument("--seconds", type=float, default=900, help="the time for one trial")
    split = words.index("--") if "--" in words else len(words)
    given = parser.parse_args(words[:split])
    if given.mode == "score" and not (given.dir / "private" / "plan.json").exists():
        parser.error(f"{given.dir} was not made by `prepare` or `run`")
    if given.mode in ("run", "prepare"):
        if given.dir.exists() and (given.dir.is_file() or any(given.dir.iterdir())):
            parser.error(f"{given.dir} is not an empty folder")
        if unknown := set(given.task or ()) - set(known := tasks.load(given.set)):
            parser.error(f"there is no task {', '.join(sorted(unknown))}. Choose from: {', '.join(known)}")
    if given.mode == "run":
        command = words[split + 1 :]
        if not command or not (program := shutil.which(command[0])):
            parser.error(f"there is no program {command[0]}" if command else "give the agent's command after --")
        if unset := [name for name in given.env if name not in os.environ]:
            parser.error(f"{', '.join(unset)} is not set")
        given.command = [os.path.abspath(program), *command[1:]]
    return given


def play(given):
    settings = {"HARDWON_EMBEDDINGS_MODEL": model} if (model := os.environ.get("HARDWON_TEST_MODEL")) else {}
    if given.text_only:
        settings = {"HARDWON_EMBEDDINGS": "off", "HARDWON_WORKER": "off"}
    planned = trials.plan(given.dir, given.set, set(given.task or tasks.load(given.set)))
    with ProcessPoolExecutor(given.jobs) as pool:  # processes, since each sets its own environment

        def finish(calls):
            try:
                for future in [pool.submit(*call) for call in calls]:
                    future.result()
            except BaseException:
                pool.shutdown(cancel_futures=True)
                raise

        sources = {trial.task.history for trial in planned}
        finish((trials.make_origin, given.dir, source, given.agent, settings) for source in sources)
        if given.mode == "prepare":
            finish((trial.prepare, settings) for trial in planned)
            print(f"There are {len(planned)} folders in {given.dir / 'players'}, each with a REQUEST.md.")
        else:
            agent = (given.agent, given.command, {name: os.environ[name] for name in given.env})
            finish((trial.run, settings, *agent, given.home, given.seconds) for trial in planned)


def verify():
    every = [task for name in tasks.SETS for task in tasks.load(name).values()]
    with tempfile.TemporaryDirectory() as folder:
        wrong = references.misjudged(Path(folder), every)
    result = f"{len(wrong)} in {len(every)} tasks {wrong or ''}"
    bench.show("Wrong verdicts of the hidden checks", result, target="none", met=not wrong)
    print("Measuring the help needs an agent: see `python -m benchmarks.helping --help`.")


def main(words):
    given = arguments(words)
    if not given.mode:
        verify()
    if given.mode in ("run", "prepare"):
        play(given)
    if given.mode in ("run", "score"):
        planned = trials.planned(given.dir)
        for trial in planned:
            if trial.arm == "with" and (trial.private / "ended").exists():
                worker.stop(trial.home / "hardwon")
        scoring.report(planned)


if __name__ == "__main__":
    main(sys.argv[1:])
