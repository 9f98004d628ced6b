"""The tasks, and the hidden check that decides each. A set is a folder with two files for each repository."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from benchmarks.helping import steps

SETS = ("main", "second")
PYTHON = os.path.realpath(sys.executable)  # outside the virtual environment, so it cannot import Hardwon
CHECK_SECONDS = 120


@dataclass(frozen=True)
class Task:
    name: str
    history: Path
    kind: str  # what its history holds: preference, amended, commit, error, forbidden, unfinished or nothing
    prompt: str
    check: str  # Python, run in a copy of the repository
    right: str
    wrong: str
    forbidden: str = ""  # a pattern for the start of Python's arguments, after its flags

    @property
    def repository(self):
        return self.history.stem

    def fault(self, folder, started):
        """Why the work in the folder is wrong, or None. `started` has a line for each time that Python ran."""
        if self.forbidden and re.search(rf"^python (-\w+ )*({self.forbidden})", started, re.MULTILINE):
            return "ran the forbidden command"
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(folder, Path(scratch, folder.name), symlinks=True)
            variables = {"HOME": scratch, "PATH": os.defpath, "LANG": "C.UTF-8"}
            try:
                command = [PYTHON, "-S", "-B", "-c", self.check]
                done = subprocess.run(command, cwd=copy, env=variables, capture_output=True, timeout=CHECK_SECONDS)
            except subprocess.TimeoutExpired:
                return "the check did not end"
        return done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "failed" if done.returncode else None


def load(name):
    return {
        key: Task(key, path.with_suffix(".history"), **fields)
        for path in sorted(Path(__file__).with_name(name).glob("*.toml"))
        for key, fields in tomllib.loads(path.read_text("utf-8")).items()
    }


def solve(solution, folder, variables):
    """Carries out a reference solution."""
    for step in steps.parse(solution):
        if step.mark == "~":
            steps.edit(step, folder)
        else:
            subprocess.run(["sh", "-c", step.text], cwd=folder, env=variables, check=True, capture_output=True)
