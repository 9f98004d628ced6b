"""Turns a statement into a claim: the row that records who said what, and where."""

from hardwon.capture.row_types import EventRow
from hardwon.claims.grammar.reading import Statement
from hardwon.claims.queries import BareClaimRow
from hardwon.core.errors import ProviderError
from hardwon.core.model import digest
from hardwon.providers.base import Vectors
from hardwon.providers.embeddings import model_name
from hardwon.runtime.learning_run import LearningRun
from hardwon.text.plain import one_line

_QUOTE = 400
_NO_MODEL = "no model"


class Meanings:
    """Vectors for one learning run. The model is loaded only if one is asked for, and learning goes on without it."""

    def __init__(self, run: LearningRun) -> None:
        self._run = run
        self._known: dict[str, Vectors] = {}
        self.model = "" if _NO_MODEL in run.flags else model_name(run.config)

    def of(self, text: str) -> Vectors | None:
        if self.model and text not in self._known:
            try:
                self._known[text] = self._run.embedder().embed([text])[0]
            except ProviderError:  # `learn` and `doctor` say why
                self._run.flags.add(_NO_MODEL)
                self.model = ""
        return self._known.get(text) if self.model else None


def wording(project: str, text: str) -> str:
    return "w" + digest(project, " ".join(text.casefold().split()))


def claim(event: EventRow, position: int, statement: Statement, source: str, meanings: Meanings) -> BareClaimRow:
    words, vector = " ".join(statement.text.casefold().split()), meanings.of(statement.text)
    return {
        "id": "c" + digest(event["id"], words, "proposed" if source == "proposed" else ""),
        "memory": None,
        "wording": wording(event["project"], words),
        "event": event["id"],
        "position": position,
        "source": source,
        "kind": statement.kind,
        "strength": int(statement.strength),
        "score": statement.score,
        "text": statement.text,
        "quote": one_line(statement.quote, _QUOTE),
        "model": meanings.model,
        "vector": b"" if vector is None else vector.astype("<f4").tobytes(),
    }
