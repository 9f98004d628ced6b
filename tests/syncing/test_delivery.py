"""Three homes, each with its own copy of the folder, and a sync service that is slow, disorderly and careless."""

import contextlib
import random
import shutil

import pytest

from hardwon.core import files
from hardwon.syncing import jobs, sending
from hardwon.syncing.folder import SyncFolder
from hardwon.syncing.queries import SyncQueries
from tests.support.diverging import act, answers
from tests.support.work import asked, said

RENAMED = (
    "{stem} (a's conflicted copy 2026-01-05){suffix}",
    "{stem}.sync-conflict-20260105-101500-ABCDEFG{suffix}",
    "{stem} 2{suffix}",
    "{stem}-DESKTOP-7F3K{suffix}",
)


class Killed(BaseException):
    pass


class Service:
    """It carries each new file and each deletion to the other copies, one at a time and in any order."""

    def __init__(self, folders, rng):
        self.folders, self.rng = folders, rng
        self.listed, self.waiting, self.contents = {folder: set() for folder in folders}, [], {}

    def look(self):
        for folder, before in self.listed.items():
            now = listing(folder)
            for name in sorted(now - before):
                self.contents[name] = (folder / name).read_bytes()
                self.waiting += [(other, name) for other in self.folders if other != folder]
            for name in sorted(before - now):
                self.contents[name] = None
                self.waiting += [(other, name) for other in self.folders if other != folder]
            self.listed[folder] = now

    def deliver(self, share):
        self.look()
        self.rng.shuffle(self.waiting)
        waiting, self.waiting = self.waiting, []
        for folder, name in waiting:
            path, data, luck = folder / name, self.contents[name], self.rng.random()
            path.parent.mkdir(parents=True, exist_ok=True)
            placeholder = path.with_name(f".{path.name}.icloud")
            placeholder.unlink(missing_ok=True)
            if luck >= share:
                self.waiting.append((folder, name))
                if data and not path.exists():
                    half = data[: self.rng.randrange(len(data))]
                    self.rng.choice([path, placeholder]).write_bytes(half.ljust(self.rng.choice([0, len(data)]), b"\0"))
            elif data is None:
                path.unlink(missing_ok=True)
            else:
                path.write_bytes(data)
                if luck < 0.1:
                    shutil.copy(
                        path, path.with_name(self.rng.choice(RENAMED).format(stem=path.stem, suffix=path.suffix))
                    )
        self.listed = {folder: listing(folder) for folder in self.folders}  # what it has done itself is no news


def listing(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@contextlib.contextmanager
def killed_somewhere(rng):
    left = rng.randrange(1, 8)

    def failing(step):
        def run(*arguments, **options):
            nonlocal left
            if (left := left - 1) == 0:
                raise Killed
            return step(*arguments, **options)

        return run

    steps = [(files, "replace_file"), (SyncFolder, "remove"), (SyncQueries, "add_file"), (SyncQueries, "set_state")]
    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
        for owner, name in steps:
            patch.setattr(owner, name, failing(getattr(owner, name)))
        yield


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.full] * (seed >= 1)) for seed in range(8)])
def test_three_homes_end_the_same_and_the_forgotten_leaves_every_copy(laptop, tmp_path, monkeypatch, readable, seed):
    monkeypatch.setattr(jobs, "_falls_to_command", lambda runtime: False)
    monkeypatch.setattr(sending, "_FILE_BYTES", 2500)
    monkeypatch.setattr(sending, "_MOST_SMALL", 12)
    rng, numbers = random.Random(seed), iter(range(1, 1000))
    homes = {laptop(name): tmp_path / name / "cloud" for name in "abc"}
    for one, folder in homes.items():
        one.memory.sync(folder)
    service, first = Service(list(homes.values()), rng), next(iter(homes))
    first.work.session(asked("Where is the okapi?"), said("The okapi is in the shed."), number=1000)
    first.remember("This one must reach every machine.", is_global=True)
    for turn in range(14):
        one = rng.choice(list(homes)) if turn else first
        for _ in range(2):
            act(one, rng, numbers)
        with killed_somewhere(rng) if turn % 2 else contextlib.nullcontext():
            one.memory.sync()
        if turn == 8:
            first.memory.forget_matching("okapi")
        service.deliver(0.6)
    for _ in range(5):
        service.deliver(1)
        last = [one.memory.sync() for one in homes]
        if not any(done.sent or done.received for done in last):
            break
    assert [(done.sent, done.received) for done in last] == [(0, 0)] * 3
    service.deliver(1)
    fresh = laptop("fresh")
    fresh.memory.sync(homes[first])
    assert [answers(one) for one in (*homes, fresh)] == [answers(first)] * 4
    assert [one.exists() and "okapi" in readable(one) for one in homes.values()] == [False] * 3
    assert b"okapi" not in b"".join(one.export() for one in homes)
