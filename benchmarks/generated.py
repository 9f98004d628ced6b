"""A large store without a large history: Zipf-distributed words, and random vectors."""

import itertools
import shutil
import subprocess
import time

import numpy as np

import hardwon
from hardwon.capture import places
from hardwon.capture.ingest import Ingest
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.home import Home
from hardwon.core.model import Event, SessionRef
from hardwon.index.queries import PassageQueries
from hardwon.index.vectors import vector_queries

VOCABULARY = 50_000
TURNS = 100  # in a session
COMMITS = 300


class Talk:
    def __init__(self, seed=0):
        self.random = np.random.default_rng(seed)
        syllables = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
        self.words = np.array(["".join(parts) for parts in itertools.product(syllables, repeat=3)][::6][:VOCABULARY])
        # The commonest fifty words of real text are stop words, which are not indexed.
        self.odds = np.cumsum(1 / np.arange(50, VOCABULARY + 50))

    def say(self, length):
        words = self.words[self.odds.searchsorted(self.random.random(length) * self.odds[-1])].tolist()
        return " ".join([*words[1:], words[0] + ".py"])


def kept(folder, size):
    """A home with this many items in the project `folder/shop`. It is made only if an earlier run has not left it."""
    home, project = folder / str(size), folder / "shop"
    subprocess.run(["git", "init", "-q", project], check=True)
    if subprocess.run(["git", "rev-parse", "HEAD"], cwd=project, capture_output=True).returncode:
        commit(project, Talk(2))
    if not home.exists():
        shutil.rmtree(draft := folder / "draft", ignore_errors=True)
        with hardwon.open(draft) as memory:
            fill(memory, project, Talk(), 0, size)
            memory.search("builds the cache of the index", project=project)
        draft.rename(home)
    with hardwon.open(home) as memory:
        assert memory.store  # migrates it now, and not each copy of it
    shutil.rmtree(Home(home).backups, ignore_errors=True)
    return home, project


def commit(project, talk):
    branch, script = subprocess.check_output(["git", "symbolic-ref", "HEAD"], cwd=project, text=True).strip(), ""
    for number in range(COMMITS):
        message, at = f"{talk.say(6)}\n\n{talk.say(40)}", int(time.time()) - 3600 * (COMMITS - number)
        script += f"commit {branch}\ncommitter dev <dev@example.com> {at} +0000\ndata {len(message)}\n{message}\n"
        script += f"M 644 inline {number % 20}.py\ndata {len(str(number))}\n{number}\n"
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project, input=script, text=True, check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=project, check=True)


def fill(memory, project, talk, start, stop):
    place = places.locate(project)
    ingest, began = Ingest(memory.store, live=False), time.time() - 2 * 86_400 - stop * 10
    for first in range(start, stop, TURNS):
        session = SessionRef("claude-code", f"generated-{first}", str(project))
        ingest.add_session(session, place, began)
        for number in range(first, first + TURNS):
            kind, length = ("reply", 45) if number % 2 else ("prompt", 15)
            ingest.add_event(Event(session, kind, f"{number:020}", began + number * 10, talk.say(length)))
        if first % 10_000 == 0:
            ingest.commit()
    ingest.commit()
    sessions = SessionQueries(memory.store)  # there is nothing to learn from generated words
    sessions.mark_learned([{**row, "closed": 1} for row in sessions.unlearned(time.time(), stop)])
    embed_at_random(memory, talk.random)


def embed_at_random(memory, random):
    model = memory.embedder().model
    while waiting := PassageQueries(memory.store).to_embed(model, 5000):
        vectors = (random.standard_normal((len(waiting), 384)) * 30).clip(-127, 127).astype(np.int8)
        vector_queries(memory.store).save(
            model, {row["seq"]: v.tobytes() for row, v in zip(waiting, vectors, strict=True)}
        )
