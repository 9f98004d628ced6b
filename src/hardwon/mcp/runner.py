"""Answers tool calls, one at a time. It opens nothing until the first, and follows changes to the settings."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardwon import wiring
from hardwon.capture import places
from hardwon.core import config, diagnostics, pauses
from hardwon.core.errors import HardwonError, InvalidInput, NotFound
from hardwon.core.loading import load
from hardwon.core.redact import redact
from hardwon.mcp import asker
from hardwon.runtime import answers
from hardwon.runtime.freshness import Fresh
from hardwon.runtime.runtime import Runtime
from hardwon.runtime.tool import Call, Tool
from hardwon.text.plain import clean

_STORE_WAIT = 20.0  # hosts give up on a call after a minute


def load_tools() -> dict[str, Tool[Any]]:
    return {name: load(tool) for name, tool in wiring.TOOLS.items()}


class ToolRunner:
    def __init__(self, home: Path, project: str | None = None) -> None:
        self.tools = load_tools()
        self._home = home
        self._project = project and os.path.abspath(os.path.expanduser(project))
        self._runtime: Runtime | None = None
        if project and not os.path.isdir(os.path.expanduser(project)):
            runtime = self._opened()
            # NotFound is for a folder that is yet to be made.
            with suppress(NotFound), runtime.acting(Fresh.CAPTURED):
                self._project = known.root if (known := runtime.project(project)) else self._project

    def answer(self, request: asker.Request, arguments: Mapping[str, Any]) -> tuple[str, bool]:
        """The text, and whether it reports a failure. Failures are answers, so that the model gets to read them."""
        try:
            return answers.bounded(clean(self._answer(request, arguments))), False
        except (HardwonError, OSError) as error:
            problem = str(error)
        except Exception as error:
            diagnostics.report(self._home, f"MCP {request.tool}", error)
            problem = f"This is a fault in Hardwon ({type(error).__name__}). Carry on without it, and tell the user."
        return answers.bounded(redact(clean(problem))), True

    def _answer(self, request: asker.Request, arguments: Mapping[str, Any]) -> str:
        if not (tool := self.tools.get(request.tool)):
            raise InvalidInput(f"There is no tool {request.tool!r}. The tools are: {', '.join(self.tools)}.")
        if pauses.since(self._home) is not None:
            raise InvalidInput("The user has paused Hardwon. Carry on without these tools.")
        session = asker.identify(request, self._home, os.environ, self._project)
        given, runtime = tool.parse(arguments), self._opened()
        if places.is_excluded(places.locate(session.folder), session.folder, runtime.config.exclude):
            raise InvalidInput("The user has excluded this project from Hardwon. Carry on without these tools.")
        return tool.answer(Call(runtime, session), given)

    def _opened(self) -> Runtime:
        settings = config.load(self._home)
        if self._runtime and self._runtime.config != settings:
            self._runtime.close()
            self._runtime = None
        self._runtime = self._runtime or Runtime(settings, wait=_STORE_WAIT)
        return self._runtime
