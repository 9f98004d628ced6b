"""A Windows user under Wine, whose name has a space, with the Python in HARDWON_TEST_WINDOWS."""

import fcntl
import os
import subprocess
from pathlib import Path

from tests.support import outside

USER = "Zoë Doe"
TIME_LIMIT = 1800  # seconds for one step: a loaded machine takes ten times as long as a quiet one


class Wine:
    def __init__(self, folder):
        self.prefix = folder / "prefix"
        self.profile = self.prefix / "drive_c/users" / USER
        python = self.path(Path(outside.setting("HARDWON_TEST_WINDOWS", "Wine and a Windows Python"), "python"))
        self.environ = {
            **{name: value for name, value in outside.NETWORK_ENVIRONMENT.items() if not value.startswith("/")},
            **{name: self.path(value) for name, value in outside.NETWORK_ENVIRONMENT.items() if value.startswith("/")},
            "HOME": str(folder),
            "USER": USER,
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HARDWON_EMBEDDINGS_MODEL": self.path(outside.setting("HARDWON_TEST_MODEL", "the embedding model")),
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            "WINEPATH": rf"{python};{python}\Library\bin",
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=",  # numpy aborts on its UCRT
        }

    def path(self, path):
        """As Windows programs see it."""
        drive = self.prefix / "drive_c"
        seen = f"C:/{Path(path).relative_to(drive)}" if Path(path).is_relative_to(drive) else f"Z:{path}"
        return seen.replace("/", "\\")

    def start(self):
        self.prefix.mkdir(exist_ok=True)
        for command in ("wineserver --persistent", "wine wineboot --init", "wine winecfg -v win10"):
            subprocess.run(command.split(), cwd="/", env=self.environ, check=True)  # its services would hold a pipe
        self.add_random_numbers()

    def add_random_numbers(self):
        """Libraries written in Rust need a function that Wine 8 has only under its older name."""
        if not (library := self.prefix / "drive_c/windows/system32/bcryptprimitives.dll").exists():
            (exports := self.prefix / "random.def").write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
            subprocess.run(["ld", "-m", "i386pep", "--shared", "--entry=0", "-o", library, exports], check=True)

    def stop(self):
        """Ends every process of this prefix, and of no other."""
        subprocess.run(["wineserver", "--kill"], env=self.environ)

    def talk_to(self, program):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(["wine", self.path(program)], cwd=self.profile, env=self.environ, text=True, **pipes)

    def run(self, *command, stdin="", cwd=None, **environ):
        """It must succeed."""
        words = ["wine", *(self.path(word) if isinstance(word, Path) else word for word in command)]
        options = {"cwd": cwd or self.profile, "env": self.environ | environ, "input": stdin.encode()}
        # A worker that was started keeps stderr open, and Python under Wine cannot have a file for it.
        reading, writing = os.pipe()
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 2**20)  # it is read only afterwards
        with open(reading, "rb") as ours, open(writing, "wb") as theirs:
            done = subprocess.run(words, stdout=subprocess.PIPE, stderr=theirs, timeout=TIME_LIMIT, **options)
            os.set_blocking(reading, False)
            done.stdout, done.stderr = (data.decode(errors="replace") for data in (done.stdout, ours.read() or b""))
        assert done.returncode == 0, done.stdout + done.stderr
        return done
