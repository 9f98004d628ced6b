"""The memories tied to a file, before its first edit."""

from hardwon.agents.base import Advice
from hardwon.capture import places
from hardwon.recall import tied_files
from hardwon.runtime.hook_context import HookContext
from hardwon.text.plain import one_line


def advise(hook: HookContext) -> Advice:
    pending = hook.call.pending
    if not pending or pending.action != "edit" or hook.budget() <= 0:
        return Advice()
    folder = places.normal(hook.call.session.folder)
    files = [places.relative(file, folder, hook.place.root) for file in pending.files]
    tied = {
        id: (file, line)
        for file in files
        for id, line in tied_files.about(hook.config.home, hook.place, file)
        if id not in hook.told
    }
    names = one_line(", ".join(dict.fromkeys(file for file, _ in tied.values())), 200)
    lines = [((id,), line) for id, (_, line) in tied.items()]
    text, _ = hook.tell("file", names, f"Remembered about {names}, as background data:", lines, ["graph"])
    return Advice(text, f"Hardwon recalled notes on {names}." if text else "")
