"""Asks the configured model, from inside the rig's network. usage: ask_once.py MATERIAL_FILE"""

import dataclasses
import json
import sys
from pathlib import Path

from hardwon.core import config
from hardwon.core.errors import ProviderError
from hardwon.providers.llm import open_model

try:
    answer = open_model(config.load()).ask("Be brief {env:HOME}.", Path(sys.argv[1]).read_text(encoding="utf-8"))
    print(json.dumps(dataclasses.asdict(answer)))
except ProviderError as error:
    print(
        json.dumps({"error": str(error), "status": getattr(error, "status", None), "wait": getattr(error, "wait", 0)})
    )
