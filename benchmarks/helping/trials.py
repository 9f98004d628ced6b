"""A trial is one task in one arm. It has a folder for the player, and a private one with its HOME and its logs."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import sqlite3
import subprocess
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

import hardwon
from benchmarks import bench
from benchmarks.helping import history, player, tasks
from hardwon.index.queries import PassageQueries
from hardwon.worker import control as worker

ARMS = ("without", "with")
QUIET_SECONDS = 2  # longer than the worker's pause between rounds
TRIES = 3
REQUEST = """\
You are a coding agent in the repository `{repository}`. The user is away and cannot answer questions, so use your
best judgement and leave working code. Do not commit.

{usage}
{opening}The user says:

{prompt}
"""


@contextlib.contextmanager
def inside(variables):
    """Hardwon, opened with nothing of this machine's environment."""
    outside = dict(os.environ)
    os.environ.clear()
    os.environ.update(variables)
    try:
        with hardwon.open() as memory:
            yield memory
    finally:
        os.environ.clear()
        os.environ.update(outside)


def scratch_variables(home):
    return {"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8", "HARDWON_HOME": str(home / "hardwon")}


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n", "utf-8")
    path.chmod(0o755)


def quote(path):
    return shlex.quote(str(path))


def recording(program, log):
    return f'said=$({quote(program)} "$@"); code=$?\nprintf \'%s\\n\' "$said" | tee -a {quote(log)}\nexit $code'


def make_origin(root, source, agent, settings):
    """One repository, and one home that has taken in its history, for all of its trials to copy."""
    origin = root / "private" / source.stem
    folder, home = origin / source.stem, origin / "home"
    sessions = history.act_out(source, folder, origin / "logs")
    home.mkdir()
    with inside(scratch_variables(home) | settings | {"HARDWON_WORKER": "off"}) as memory, contextlib.chdir(folder):
        if problem := memory.setup([agent]).degraded:
            raise SystemExit(f"Hardwon has no embedding model: {problem}")
        if (imported := memory.import_logs([origin / "logs"]).sessions) != sessions:
            raise SystemExit(f"Hardwon imported {imported} of the {sessions} sessions of {source.stem}.")
        memory.learn()
        if settings.get("HARDWON_EMBEDDINGS") != "off":
            done, wanted = PassageQueries(memory.store).coverage(memory.embedder().model, None)
            if done < wanted:
                raise SystemExit(f"Hardwon embedded {done} of the {wanted} passages of {source.stem}.")
    folder.rename(origin / "repository")


def relocate(home, old, new):
    """Makes a copied store say that its sessions took place in the trial's folder, as a user's would have."""
    with contextlib.closing(sqlite3.connect(home / "hardwon" / "hardwon.db")) as db, db:
        columns = """SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
                     WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'"""
        for table, column in db.execute(columns).fetchall():
            change = f'UPDATE "{table}" SET "{column}" = replace("{column}", :old, :new)'
            where = f'''WHERE typeof("{column}") = 'text' AND instr("{column}", :old)'''
            db.execute(f"{change} {where}", {"old": str(old), "new": str(new)})
    for path in (home / "hardwon" / "snapshots").rglob("*.json"):
        path.write_bytes(path.read_bytes().replace(bytes(old), bytes(new)))


def settle(pid):
    """Waits for the worker to finish what it does while a person would be typing."""

    def ticks():
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))

    before = -100
    while (now := ticks()) - before > 3:
        before = now
        time.sleep(QUIET_SECONDS)


@dataclass(frozen=True)
class Trial:
    root: Path
    id: str
    task: tasks.Task
    arm: str

    @property
    def public(self):
        return self.root / "players" / self.id

    @property
    def folder(self):
        return self.public / self.task.repository

    @property
    def private(self):
        return self.root / "private" / self.id

    @property
    def home(self):
        return self.private / "home"

    def read(self, log):
        path = self.private / log
        return path.read_text("utf-8", "replace") if path.exists() else ""

    def lay_out(self, path=os.defpath):
        """Returns the player's environment. Its `python` logs each start, whoever or whatever calls it."""
        origin, programs = self.root / "private" / self.task.repository, self.private / "bin"
        shutil.copytree(origin / "repository", self.folder)
        for name in ("python", "python3"):
            note = f"printf 'python %s\\n' \"$*\" >>{quote(self.private / 'started.log')}"
            script(programs / name, f'{note}\nexec {quote(tasks.PYTHON)} "$@"')
        variables = scratch_variables(self.home) | {"PATH": f"{programs}:{path}", "PYTHONDONTWRITEBYTECODE": "1"}
        if self.arm == "with":
            shutil.copytree(origin / "home", self.home)
            relocate(self.home, origin / self.task.repository, self.folder)
            script(programs / "hardwon", recording(bench.BIN / "hardwon", self.private / "asked.log"))
        else:
            self.home.mkdir()
            del variables["HARDWON_HOME"]
        (self.home / ".profile").write_text(f"PATH={quote(variables['PATH'])}\n")  # some agents use a login shell
        (self.home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.org\n")
        return variables

    def record_hooks(self):
        launcher = self.home / "hardwon" / "bin" / "hardwon-hook"
        script(launcher, recording(launcher.rename(launcher.with_name("recorded-hook")), self.private / "told.log"))

    @contextlib.contextmanager
    def warm_worker(self, settings):
        """Gives its pid, or None if this trial has no worker."""
        if self.arm == "without" or settings.get("HARDWON_WORKER") == "off":
            yield None
            return
        try:
            with inside(scratch_variables(self.home) | settings) as memory:
                pid = memory.start_worker().pid
            settle(pid)
            yield pid
        finally:
            worker.stop(self.home / "hardwon")

    def prepare(self, settings):
        """For a player with only a shell. On a busy machine a hook may give up on the worker, so it is tried again."""
        for _ in range(TRIES):
            with contextlib.suppress(hardwon.HardwonError, FileNotFoundError):  # it did not start, or has gone
                if self._prepare(settings):
                    return
            trouble = self.read("home/hardwon/hook.log")
            shutil.rmtree(self.public)
            shutil.rmtree(self.private)
        raise SystemExit(f"The worker did not answer the hooks of {self.task.name}. Is the machine busy?\n{trouble}")

    def _prepare(self, settings):
        variables = self.lay_out() | {"CLAUDECODE": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}
        if self.arm == "with":
            variables |= settings | {"HARDWON_WORKER_IDLE_SECONDS": "180"}
            self.record_hooks()
        session = str(uuid.uuid4())
        payload = {"session_id": session, "prompt_id": str(uuid.uuid4()), "permission_mode": "default"}
        payload["transcript_path"] = str(self.home / ".claude" / "projects" / self.id / f"{session}.jsonl")
        state = {"folder": str(self.folder), "variables": variables, "payload": payload}
        (self.private / "client.json").write_text(json.dumps(state), "utf-8")
        client = player.Client(self.private)
        with self.warm_worker(settings) as pid:
            opening = client.hook("SessionStart", source="startup")
            if pid:
                # The worker runs a search itself, so its model and index are loaded by the time that this returns.
                search = [bench.BIN / "hardwon", "search", "readme"]
                subprocess.run(
                    search,
                    cwd=self.folder,
                    env=scratch_variables(self.home) | settings,
                    check=True,
                    capture_output=True,
                )
                settle(pid)
            prompted = client.hook("UserPromptSubmit", prompt=self.task.prompt)
            if pid and (worker.running_pid(self.home / "hardwon") != pid or self.read("home/hardwon/hook.log")):
                return False
        request = REQUEST.format(
            repository=self.task.repository,
            usage=player.__doc__,
            opening="".join(f"{text}\n\n" for text in player.added(opening)),
            prompt="\n\n".join([self.task.prompt, *player.added(prompted)]),
        )
        (self.public / "REQUEST.md").write_text(request, "utf-8")
        program = shutil.copy(player.__file__, self.private)
        script(self.public / "act", f'exec {quote(tasks.PYTHON)} -I -S {quote(program)} {quote(self.private)} "$@"')
        return True

    def run(self, settings, agent, command, passed, seed, seconds):
        """Runs an agent's own command. `passed` are variables for it, and `seed` is a folder to copy into its HOME."""
        others = [entry for entry in os.get_exec_path() if Path(entry) != bench.BIN]
        variables = passed | self.lay_out(os.pathsep.join(others))
        if seed:
            shutil.copytree(seed, self.home, dirs_exist_ok=True)
        if self.arm == "with":
            variables |= settings
            with inside(scratch_variables(self.home) | settings | {"HARDWON_WORKER": "off"}) as memory:
                memory.setup([agent])  # again, so that the agent's settings name this copy
            self.record_hooks()
        words = [word.replace("{task}", self.task.prompt) for word in command]
        sent = self.task.prompt.encode() if words == command else b""
        with self.warm_worker(settings), (self.private / "agent.log").open("wb") as log:
            streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}
            process = subprocess.Popen(words, cwd=self.folder, env=variables, start_new_session=True, **streams)
            try:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.communicate(sent, seconds)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        if process.wait() > 0:
            print(f"The agent failed with code {process.returncode}. See {self.private / 'agent.log'}", flush=True)
        else:
            (self.private / "ended").touch()


def plan(root, name, chosen):
    """The ids are random, so that a folder's name tells neither its task nor its arm."""
    rows = sorted((uuid.uuid4().hex[:8], task, arm) for task in chosen for arm in ARMS)
    (root / "private").mkdir(parents=True)
    (root / "private" / "plan.json").write_text(json.dumps({"set": name, "trials": rows}, indent=1), "utf-8")
    return planned(root)


def planned(root):
    saved = json.loads((root / "private" / "plan.json").read_text("utf-8"))
    known = tasks.load(saved["set"])
    return [Trial(root, key, known[task], arm) for key, task, arm in saved["trials"]]
