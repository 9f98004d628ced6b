"""Stands in `llm_command` for a model that answers through files: `python -m benchmarks.playback FOLDER`.

A request with no answer yet is written to FOLDER/NAME.request, and the call fails. Put the model's answer in
FOLDER/NAME.answer, and run the benchmark again.
"""

import hashlib
import sys
from pathlib import Path


def answer_to(request, folder):
    path = Path(folder) / hashlib.sha256(request.encode()).hexdigest()[:10]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".request").write_text(request, "utf-8")
    return answer.read_text("utf-8") if (answer := path.with_suffix(".answer")).exists() else None


if __name__ == "__main__":
    request = sys.stdin.buffer.read().decode()
    if (answer := answer_to(request, sys.argv[1])) is None:
        sys.exit("This request has no answer yet")
    sys.stdout.buffer.write(answer.encode())
