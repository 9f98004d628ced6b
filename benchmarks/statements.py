"""What is learned from typed prompts, against the model-made labels. The logs go through the real import and learning.

    python -m benchmarks.statements [--show]

A memory counts once, under the label of the labelled prompt that it quotes. One that quotes several counts as the
share of them that are `lasting` or `arguable`. One that quotes no labelled prompt is left out, and counted apart.

The classifier was not fitted to these prompts, but the forms and thresholds were chosen while reading them, so the
figures are optimistic. A third of the files, picked by a hash of the name, were held out at first and are reported
apart; they have since been read too. Only newly labelled prompts can give a blind figure.
"""

import json
import re
import sys
import time
import zlib
from pathlib import Path

import hardwon
from benchmarks import bench
from hardwon.capture.event_queries import EventQueries
from hardwon.core.model import MEMORY_KINDS

KEYWORDS = re.compile(r"\b(?:always|never|don['’]t|do not)\b", re.IGNORECASE)
PARTS = {"all files": (False, True), "development files": (False,), "files held out at first": (True,)}


def key(text):
    return " ".join(text.split())[:300]


def labelled(logs):
    rows = map(json.loads, (logs / "prompt_labels.jsonl").read_text("utf-8").splitlines())
    return [row | {"held_out": zlib.crc32(Path(row["file"]).name.encode()) % 3 == 0} for row in rows]


def learned(memory, rows):
    """Each learned statement, with the labelled prompts that it quotes."""
    by_text = {key(row["text"]): row for row in rows}
    found = []
    for status in ("active", "candidate", "superseded"):
        for one in memory.list(all_projects=True, status=status):
            if one.kind in MEMORY_KINDS and one.author == "learned":
                events = EventQueries(memory.store).by_ids([item.event for item in one.evidence if item.event]).values()
                texts = {key(event["text"]) for event in events if event["kind"] == "prompt"}
                if texts:
                    found.append((one, [by_text[text] for text in sorted(texts) if text in by_text]))
    return found


def precision(sources):
    shares = [sum(row["label"] != "no" for row in rows) / len(rows) for rows in sources if rows]
    return sum(shares), len(shares)


def coverage(sources, rows):
    quoted = {row["text"] for some in sources for row in some}
    lasting = [row for row in rows if row["label"] == "lasting"]
    return sum(row["text"] in quoted for row in lasting), len(lasting)


def ratio(part, whole):
    return f"{part / whole:.0%} ({part:.3g} of {whole})" if whole else "none"


def report(found, rows, part):
    rows = [row for row in rows if row["held_out"] in PARTS[part]]

    def sources(*statuses):
        return [
            [row for row in some if row["held_out"] in PARTS[part]] for one, some in found if one.status in statuses
        ]

    keywords, current = [[row] for row in rows if KEYWORDS.search(row["text"])], sources("active", "candidate")
    for measure, result, baseline, target in (
        ("active, lasting or arguable", precision(sources("active")), precision(keywords), 0.75),
        ("active and candidate, lasting or arguable", precision(current), precision(keywords), 0.5),
        ("lasting prompts covered", coverage(current, rows), coverage(keywords, rows), 0.5),
    ):
        met = bool(result[1]) and result[0] / result[1] >= target
        bench.show(f"{part}: {measure}", ratio(*result), f"keywords, {ratio(*baseline)}", f"{target:.0%}", met)
    with_history = coverage(sources("active", "candidate", "superseded"), rows)
    bench.show(f"{part}: lasting prompts covered, with superseded memories", ratio(*with_history))


def main():
    for model in (True, False):
        with bench.scratch(model=model) as folder, hardwon.open() as memory:
            logs = bench.real_logs(folder)
            rows = labelled(logs)
            memory.import_logs(sorted({logs / Path(*Path(row["file"]).parts[:2]) for row in rows}))
            start = time.perf_counter()
            memory.study()
            print(f"Embeddings {'local' if model else 'off'}: all learners took {time.perf_counter() - start:.1f} s")
            found = learned(memory, rows)
        bench.show("  memories that quote no labelled prompt", sum(not some for _, some in found))
        for part in PARTS:
            report(found, rows, part)
        for one, some in found if "--show" in sys.argv else ():
            if some:
                print(one.status, one.kind, "/".join(row["label"] for row in some), one.text, sep=" | ")


if __name__ == "__main__":
    main()
