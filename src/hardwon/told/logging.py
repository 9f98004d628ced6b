"""Logs each recall through the spool, so that logging never makes an answer wait or fail."""

import contextlib
import os
import time
from collections.abc import Iterable, Sequence

from hardwon.capture.sanitise import safe_text
from hardwon.capture.spool import Spool
from hardwon.core.model import Place, SessionRef
from hardwon.text.plain import estimate_tokens

QUERY_KEPT = 500


def log_recall(
    spool: Spool,
    source: str,
    place: Place,
    started: float,
    session: SessionRef,
    items: Sequence[str],
    paths: Iterable[str],
    *,
    query: str = "",
    text: str = "",
) -> None:
    """`text` is what an agent was told, exactly."""
    recall = {
        "id": os.urandom(8).hex(),
        "at": started,
        "source": source,
        "agent": session.agent,
        "session": session.id,
        "paths": " ".join(sorted(set(paths))),
        "tokens": estimate_tokens(text),
        "milliseconds": (time.time() - started) * 1000,
        "query": safe_text(query)[:QUERY_KEPT],
        "text": text,
    }
    with contextlib.suppress(OSError):
        spool.put("recall", recall=recall, place=place, items=list(items))


def log_opened(spool: Spool, item: str) -> None:
    with contextlib.suppress(OSError):
        spool.put("opened", item=item, at=time.time())
