"""Creates or changes a whole thread in one call."""

from pydantic import Field

from hardwon.runtime.tool import Arguments, Call, Tool
from hardwon.tasks import actions, render
from hardwon.tasks.records import HYPOTHESIS_STATUSES, HypothesisChange


class HypothesisArguments(Arguments):
    id: str = ""
    text: str = ""
    status: str = Field("", json_schema_extra={"enum": list(HYPOTHESIS_STATUSES)})
    parent: str = ""
    evidence: list[str] = Field([], description='Paths, ids, "$ command" you ran, or observations')
    rechecked: bool = False


class ThreadArguments(Arguments):
    id: str = ""
    question: str = ""
    hypotheses: list[HypothesisArguments] = Field([])
    retract: list[str] = Field([])
    next_action: str = ""
    conclusion: str = ""


def _thread(call: Call, given: ThreadArguments) -> str:
    runtime, folder = call.runtime, call.asker.folder
    if not any(value for name, value in given if name != "id"):
        if given.id:
            return render.work(actions.get_thread(runtime, given.id, project=folder))
        return (
            "\n".join(map(render.thread_line, actions.list_threads(runtime, project=folder)))
            or "There are no open threads."
        )
    saved = actions.save_thread(
        runtime,
        call.actor,
        given.id or None,
        question=given.question or None,
        hypotheses=[HypothesisChange(**one.model_dump(exclude_defaults=True)) for one in given.hypotheses],
        retract=given.retract,
        next_action=given.next_action or None,
        conclusion=given.conclusion or None,
        project=folder,
    )
    return render.work(saved)


TOOL = Tool(
    "Keep an open question and its hypotheses for later sessions. With id, send only changes. "
    "retract: evidence that proved wrong.",
    "adds",
    ThreadArguments,
    _thread,
)
