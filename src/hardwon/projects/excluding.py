"""Keeps Hardwon out of a project."""

import os
from dataclasses import replace

from hardwon.core import config, globs
from hardwon.core.actor import Actor
from hardwon.core.errors import NotFound
from hardwon.runtime.action import ANYONE, USER_ONLY, Fresh, require, writes
from hardwon.runtime.runtime import Runtime


@writes(ANYONE, Fresh.AS_IS)
def exclude(
    runtime: Runtime, actor: Actor, pattern: str | os.PathLike[str] | None = None, *, remove: bool = False
) -> tuple[str, ...]:
    """Stop capturing and recalling in a folder, a glob or a remote, or start again. Returns all exclusions."""
    if pattern is None:
        return runtime.config.exclude
    require(USER_ONLY, actor, "change what is excluded")
    text = os.fspath(pattern)
    if os.path.isdir(os.path.expanduser(text)):
        place = runtime.place(text)
        text = place.repository or place.root
    if remove and text not in runtime.config.exclude:
        raise NotFound(f"{text} is not excluded. `hardwon exclude` lists what is.")
    if not remove:
        globs.check(text)
    patterns = [other for other in runtime.config.exclude if other != text] + ([] if remove else [text])
    config.save(runtime.config, "exclude", patterns)
    runtime.config = replace(runtime.config, exclude=tuple(patterns))
    return runtime.config.exclude
