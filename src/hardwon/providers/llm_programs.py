"""A language model behind a program: the user's own agent, or their `llm_command`."""

import os
import re
import shlex
import shutil
import sys
from abc import abstractmethod
from contextlib import suppress
from datetime import date, datetime
from typing import cast

from hardwon import agents
from hardwon.agents.headless import Headless, Launch, Reply
from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.core.files import locked, private_folder
from hardwon.core.home import Home
from hardwon.core.redact import redact
from hardwon.providers import http
from hardwon.providers.llm_base import Answer, Model
from hardwon.text.plain import clean, one_line

_LIMITED = re.compile(r"\b429\b|too many requests|(?:rate|usage).?limit|hit your .{0,30}limit|quota|exhausted", re.I)
_LOGGED_OUT = re.compile(r"\b401\b|unauthorized|not logged in|\blog ?in\b|auth method|api.?key|authenticat", re.I)
_LIMIT_SECONDS = 3600  # for a limit that does not say when it ends
_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


class _Program(Model):
    _login = "Check that it is logged in."

    def __init__(self, config: Config, program: str, mend: str) -> None:
        super().__init__(config)
        if not (found := shutil.which(os.path.expanduser(program))):
            raise ProviderError(f'llm = "{config.llm}" needs the program `{program}`, which was not found. {mend}')
        self._program, self._config = os.path.abspath(found), config

    def ask(self, instructions: str, material: str) -> Answer:
        config, home = self._config, Home(self._config.home)
        # Always the same folder, since clients keep a list of those that they have run in.
        folder = home.model_call.resolve()
        temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))  # clients leave the request in crash reports
        environ = {**os.environ, **temporary, "HARDWON_MODEL_CALL": "1", "HARDWON_LLM": "off"}
        launch = Launch(self._program, folder, environ, config.llm_model, config.llm_timeout_seconds)
        with locked(home.model_lock):
            try:
                shutil.rmtree(folder, ignore_errors=True)
                private_folder(launch.cwd)
                reply = self._reply(launch, instructions, material)
            except OSError as error:
                raise http.Unreachable(f"Cannot run {self._program}: {error}.") from None
            finally:
                shutil.rmtree(folder, ignore_errors=True)
        if reply.error and not reply.tokens:
            raise self._failure(reply)
        text = reply.text.strip()
        fault = _safe(reply.error) if reply.error else "" if text else "it is empty"
        return Answer("" if fault else text, reply.tokens, fault)

    def _failure(self, reply: Reply) -> ProviderError:
        detail = _safe(reply.error)
        if reply.wait or _LIMITED.search(reply.error):
            wait = reply.wait or _stated_wait(reply.error) or _LIMIT_SECONDS
            return http.Refused(f"{self.address} has met a rate limit: {detail}.", 429, detail, wait)
        if _LOGGED_OUT.search(reply.error):
            return http.Refused(f"{self.address} is not logged in: {detail}. {self._login}", 401, detail)
        return ProviderError(f"{self.address} failed: {detail}.")

    @abstractmethod
    def _reply(self, launch: Launch, instructions: str, material: str) -> Reply: ...


class AgentModel(_Program):
    _framing_tokens = 2000  # the client's own preamble

    def __init__(self, config: Config) -> None:
        self._agent = cast(Headless, agents.part(config.llm, "headless"))
        self.address, self._login = agents.title(config.llm), f"Run `{self._agent.LOGIN}`."
        super().__init__(config, self._agent.PROGRAM, f"Install {self.address}, or put it on the PATH.")

    def _reply(self, launch: Launch, instructions: str, material: str) -> Reply:
        return self._agent.ask(launch, instructions, material)


class CommandModel(_Program):
    def __init__(self, config: Config) -> None:
        line = config.llm_command.replace("\\", "\\\\") if sys.platform == "win32" else config.llm_command
        try:
            words = shlex.split(line)
        except ValueError as error:
            raise ProviderError(f"llm_command cannot be split into words: {error}.") from None
        if not words:
            raise ProviderError('llm = "command" needs a program and its arguments in llm_command.')
        self.address = words[0]  # its arguments may hold a key
        self._arguments = [os.path.expanduser(word) for word in words[1:]]
        super().__init__(config, words[0], "Check llm_command.")

    def _reply(self, launch: Launch, instructions: str, material: str) -> Reply:
        done = launch.run(self._arguments, f"{instructions}\n\n{material}")
        return (
            Reply(error=(done.err.strip() or done.out.strip())[-300:] or done.complaint)
            if done.code
            else Reply(done.out)
        )


def _safe(error: str) -> str:
    return one_line(redact(clean(error)[:4000]), 300).rstrip(".")


def _stated_wait(error: str) -> float:
    """From "retry in 40s", "reset after 2h5m", or a local time: "try again at Jan 2nd, 2027 3:45 PM"."""
    if span := re.search(r"(?:again|retry|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+,? ?)+)", error):
        return sum(float(n) * _UNITS[unit] for n, unit in re.findall(r"(\d+(?:\.\d+)?) ?(?!ms)([dhms])", span[1]))
    if at := re.search(r"again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)", error):
        day = at[1] + at[2] if at[1] else f"{date.today():%b %d, %Y}"
        with suppress(ValueError):
            return max(
                0, (datetime.strptime(f"{day} {at[3]}", "%b %d, %Y %I:%M %p") - datetime.now()).total_seconds() + 60
            )
    return 0
