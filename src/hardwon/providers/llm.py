"""One question to a language model: through a service's API, the user's own agent, or any program."""

import os
import shutil
from collections.abc import Mapping

from hardwon import agents
from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.providers.llm_base import Answer, Model
from hardwon.providers.llm_programs import AgentModel, CommandModel
from hardwon.providers.llm_services import SERVICES

__all__ = ["Answer", "Model", "installed_agents", "open_model"]


def open_model(config: Config) -> Model:
    if config.llm == "off":
        raise ProviderError(
            f"No language model is set. Set `llm` in {config.file}, or have your agent run `hardwon quickstart`."
        )
    return (SERVICES | {"command": CommandModel}).get(config.llm, AgentModel)(config)


def installed_agents(environ: Mapping[str, str] = os.environ) -> list[str]:
    """The values for `llm` whose command is on the PATH. None is started, so one may not be logged in."""
    askable = {name: module for name in agents.AGENTS if (module := agents.part(name, "headless"))}
    return [name for name, module in askable.items() if shutil.which(module.PROGRAM, path=environ.get("PATH", ""))]
