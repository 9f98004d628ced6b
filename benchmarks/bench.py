"""What the benchmarks share: a scratch home, the data, a plain BM25 to compare with, and one way to print."""

import contextlib
import json
import math
import os
import re
import resource
import sys
import tarfile
import tempfile
import time
import uuid
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import Stemmer

from hardwon.core import config
from hardwon.providers import embeddings
from hardwon.worker import control as worker

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("HARDWON_TEST_SHARED") or ROOT.parent / "shared") / "data"
BIN = Path(sys.executable).parent


@contextlib.contextmanager
def scratch(*, model=False, **variables):
    """A temporary folder that is also HOME, with a cleared environment."""
    outside = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        folder = Path(name)
        given = outside.get("HARDWON_TEST_MODEL")
        if model and not given:
            embeddings.fetch(config.Config(folder / "hardwon"))
        os.environ.clear()
        os.environ.update(
            HOME=name,
            PATH=f"{BIN}:/usr/bin:/bin",
            LANG="C.UTF-8",
            HARDWON_HOME=str(folder / "hardwon"),
            HARDWON_WORKER="off",
            HARDWON_EMBEDDINGS="local" if model else "off",
            HARDWON_EMBEDDINGS_MODEL=given or "",
        )
        os.environ.update(variables)
        try:
            yield folder
        finally:
            worker.stop(folder / "hardwon")
            os.environ.clear()
            os.environ.update(outside)


def cpu_seconds():
    """Of this process, and of those that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def real_logs(folder):
    with tarfile.open(DATA / "logs.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "logs"


def new_project(folder, name):
    (folder / name).mkdir()
    return folder / name


def write_session(path, session, folder, start, turns):
    """A Claude Code log. Each turn is ("user" | "assistant", text)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for number, (role, text) in enumerate(turns):
            row = {
                "type": role,
                "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{session}:{number}")),
                "sessionId": session,
                "cwd": str(folder),
                "timestamp": datetime.fromtimestamp(start + number, UTC).isoformat(),
                "message": {"role": role, "content": [{"type": "text", "text": text}]},
            }
            print(json.dumps(row), file=file)


def sessions_of(hits):
    return list(dict.fromkeys(hit.session for hit in hits))


def show(measure, result, baseline="", target="", met=None):
    verdict = "" if met is None else "  met" if met else "  MISSED"
    print(
        f"{measure}: {result}" + (f"\n    baseline: {baseline}" if baseline else ""),
        f"\n    target: {target}{verdict}" if target else "",
        sep="",
        flush=True,
    )


class BM25:
    """The textbook form over stemmed words. It shares no code with the product."""

    _stem = Stemmer.Stemmer("english").stemWords

    def __init__(self, texts):
        self.documents = [Counter(self._words(text)) for text in texts]
        self.lengths = [document.total() for document in self.documents]
        self.holders = {}
        for number, document in enumerate(self.documents):
            for word in document:
                self.holders.setdefault(word, []).append(number)

    def scores(self, query):
        scores, mean = [0.0] * len(self.documents), sum(self.lengths) / max(1, len(self.lengths))
        for word in set(self._words(query)):
            holders = self.holders.get(word, [])
            rarity = math.log(1 + (len(scores) - len(holders) + 0.5) / (len(holders) + 0.5))
            for number in holders:
                count = self.documents[number][word]
                scores[number] += rarity * count / (count + 1.2 * (0.25 + 0.75 * self.lengths[number] / mean))
        return scores

    def _words(self, text):
        return self._stem(re.findall(r"[a-z0-9]+", text.lower()))


def best_first(scores):
    return sorted(range(len(scores)), key=lambda number: -scores[number])
