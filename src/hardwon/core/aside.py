"""Work for the other core. It pays where the interpreter is let go of, as by a model or on large arrays."""

import threading
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def aside(work: Callable[[], Result]) -> Callable[..., Result]:
    """Begins at once. What is returned waits for the result, for the seconds given if any, or raises the error."""
    from concurrent.futures import Future  # it loads `logging`

    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future.result
