import os
import re
import stat
import time
from pathlib import Path

import pytest

import hardwon
from hardwon.core.files import replacing
from hardwon.core.home import Entry, Home, Marker, MarkerEntry

SOURCE = Path(hardwon.__file__).parent
JOINED = re.compile(r"""home(?: / |\.(?:joinpath|glob|rglob)\(|\}/| \+ ["']/)|join\([\w.]*home,|Home\([^()]*\)\.root""")
MAY_JOIN = {
    "core/home.py",
    "hook/client.py",  # imports nothing
    "notes/finding.py",  # a relative path in the settings
    "syncing/health.py",  # likewise
    "agents/installer.py",  # where other machines have their homes
    "agents/settings/plugin_file.py",
    "agents/notes.py",  # here and below, `home` is the user's or an agent's
    "agents/claude_code/log.py",
    "agents/cursor/log.py",
    "agents/fields.py",
    "agents/zed/log.py",
}


def test_only_home_names_paths_in_the_home():
    joining = {path for path in SOURCE.rglob("*.py") if JOINED.search(path.read_text("utf-8"))}
    assert {path.relative_to(SOURCE).as_posix() for path in joining} - MAY_JOIN == set()


def test_the_manual_lists_what_the_home_holds():
    home = Home(Path("/"))
    named = [getattr(home, name) for name, member in vars(Home).items() if isinstance(member, Entry | MarkerEntry)]
    paths = [item.path if isinstance(item, Marker) else item for item in named]
    table = (Path(__file__).parents[2] / "docs/settings.md").read_text("utf-8").partition("## The home folder")[2]
    first_cells = " ".join(row.split("|")[1] for row in table.partition("\n#")[0].splitlines() if row.startswith("|"))
    assert set(re.findall(r"`([^`/]+)/?`", first_cells)) == {path.parts[1] for path in paths}


def test_only_a_hint_keeps_quiet_about_a_disk_that_refuses_it(tmp_path):
    home = Home(tmp_path)
    home.run.touch()
    home.store_outage.set()
    assert not home.store_outage.is_set()
    with pytest.raises(OSError):
        home.worker_starting.set()


def test_a_line_that_was_cut_short_does_not_spoil_the_next(tmp_path):
    file = Home(tmp_path).session("s1", "calls")
    file.append(b"first")
    file.append(b"second")
    os.truncate(file.path, file.path.stat().st_size - 3)
    assert file.append(b"third", look_back=12) == [b"sec", b"third"]
    assert (file.lines(remove=True), file.lines()) == ([b"first", b"sec", b"third"], [])


def test_the_sweep_takes_old_sessions_and_the_drafts_of_killed_writers(tmp_path):
    home = Home(tmp_path)
    ages = {"sessions/s1": 31, "sessions/s1.calls": 31, "sessions/s2": 29, "spool/1.events": 99}
    ages |= {"spool/.a.tmp": 1, "snapshots/briefs/.b.tmp": 1, "spool/.c.tmp": 0}
    for name, days in ages.items():
        Marker(tmp_path / name).set()
        os.utime(tmp_path / name, (time.time() - days * 86_400,) * 2)
    home.sweep()
    assert [name for name in ages if (tmp_path / name).exists()] == ["sessions/s2", "spool/1.events", "spool/.c.tmp"]


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    path = tmp_path / "folder" / ("長" * 85)  # the longest name there can be
    with replacing(path, sync=True) as file:
        file.write(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"old")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
