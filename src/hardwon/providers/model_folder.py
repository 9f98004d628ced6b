"""Where a local model lies, what to call it, and how its files say that it should be run."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.core.files import write_atomically
from hardwon.core.home import Home

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENIZER = "tokenizer.json"
# Best first: 8-bit weights are twice as fast, and their vectors agree with the full model's to a cosine of 0.99.
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
SETTINGS = (
    "config.json",
    "tokenizer_config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)

_RECEIPT = "hardwon.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_MAX_TOKENS = 512  # Attention's memory grows with the square of this.
_TOKEN_LIMITS = {"sentence-transformers/all-MiniLM-L6-v2": 256}  # The ONNX export left this setting behind.
_POOLING_FLAGS = {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max", "lasttoken": "lasttoken"}


@dataclass(frozen=True, slots=True)
class Layout:
    weights: Path
    tokenizer: Path
    pooling: str
    max_tokens: int
    query_prefix: str
    text_prefix: str


@dataclass(frozen=True, slots=True)
class ModelFolder:
    path: Path
    hub_name: str = ""  # empty for a folder of the user's own

    @property
    def mend(self) -> str:
        if self.hub_name:
            return f"Delete {self.path} and run `hardwon setup` to download it again."
        return f"Set embeddings_model to a folder with {TOKENIZER} and model.onnx, or to a name like {DEFAULT_MODEL}."

    def identity(self) -> str:
        """The same wherever the folder is moved or copied, and different once it holds another model."""
        if self.hub_name:
            return self.hub_name
        try:
            fingerprint, receipt = self._fingerprint(), self._settings(_RECEIPT)
            if receipt.get("fingerprint") == fingerprint:
                return str(receipt.get("name"))
            origin = str(self._settings("config.json").get("_name_or_path"))
            return f"{origin if _HUB_NAME.fullmatch(origin) else 'onnx'}@{fingerprint}"
        except (ProviderError, OSError):
            return self.path.name  # It cannot be opened either, so no vector gets this name.

    def is_intact(self) -> bool:
        try:
            return self._settings(_RECEIPT).get("fingerprint") == self._fingerprint()
        except (ProviderError, OSError):
            return False

    def write_receipt(self) -> None:
        receipt = {"name": self.hub_name, "fingerprint": self._fingerprint()}
        write_atomically(self.path / _RECEIPT, json.dumps(receipt).encode())

    def layout(self) -> Layout:
        if not os.path.isdir(self.path):
            if self.hub_name:
                raise ProviderError(f"The embedding model {self.hub_name} is not downloaded. Run `hardwon setup`.")
            raise ProviderError(f"There is no model folder {self.path}. {self.mend}")
        others = sorted([*self.path.glob("onnx/model*.onnx"), *self.path.glob("*.onnx")])
        weights = next(filter(os.path.isfile, [*(self.path / name for name in WEIGHTS), *others]), None)
        if weights is None or not os.path.isfile(self.path / TOKENIZER):
            raise ProviderError(f"{self.path} has no {TOKENIZER if weights else 'ONNX model'}. {self.mend}")
        prompts = self._settings("config_sentence_transformers.json").get("prompts")
        prompts = prompts if isinstance(prompts, dict) else {}
        return Layout(
            weights,
            self.path / TOKENIZER,
            self._pooling(),
            self._max_tokens(),
            query_prefix=str(prompts.get("query") or ""),
            text_prefix=str(prompts.get("document") or prompts.get("passage") or ""),
        )

    def _pooling(self) -> str:
        settings = self._settings("1_Pooling/config.json")
        flags = [key.removeprefix("pooling_mode_") for key, value in settings.items() if value is True]
        modes = [_POOLING_FLAGS.get(flag, flag) for flag in flags if f"pooling_mode_{flag}" in settings]
        mode = str(settings.get("pooling_mode") or "+".join(modes) or "mean")
        if mode not in _POOLING_FLAGS.values():
            known = ", ".join(_POOLING_FLAGS.values())
            raise ProviderError(f"The model in {self.path} needs {mode} pooling. Choose one that uses: {known}.")
        return mode

    def _max_tokens(self) -> int:
        model = self._settings("config.json")
        positions = model.get("max_position_embeddings")
        if isinstance(positions, int) and model.get("model_type") in ("roberta", "xlm-roberta", "mpnet"):
            positions -= 2  # These count positions from 2.
        limits = [
            _MAX_TOKENS,
            positions,
            self._settings("tokenizer_config.json").get("model_max_length"),
            self._settings("sentence_bert_config.json").get("max_seq_length")
            or _TOKEN_LIMITS.get(str(model.get("_name_or_path"))),
        ]
        return min(limit for limit in limits if isinstance(limit, int) and limit > 0)

    def _settings(self, name: str) -> dict[str, Any]:
        try:
            settings = json.loads((self.path / name).read_bytes())
        except FileNotFoundError:
            return {}
        except (OSError, ValueError) as error:
            raise ProviderError(f"Cannot read {self.path / name}: {error}. {self.mend}") from error
        if not isinstance(settings, dict):
            raise ProviderError(f"{self.path / name} is not a JSON object. {self.mend}")
        return settings

    def _fingerprint(self) -> str:
        """Of samples, because a search asks for the name. Training changes weights all through the file."""
        layout = self.layout()
        digest = hashlib.sha256(
            repr((layout.pooling, layout.max_tokens, layout.query_prefix, layout.text_prefix)).encode()
        )
        for path in (layout.tokenizer, *sorted(layout.weights.parent.glob(layout.weights.name + "*"))):
            size = path.stat().st_size
            digest.update(str(size).encode())
            with path.open("rb", buffering=0) as file:
                for sample in range(64):
                    file.seek(size * sample // 64)
                    digest.update(file.read(1024))
        return digest.hexdigest()[:12]


def locate(config: Config) -> ModelFolder:
    named = config.embeddings_model or DEFAULT_MODEL
    path = Path(os.path.abspath(os.path.expanduser(named)))
    if named == DEFAULT_MODEL or (_HUB_NAME.fullmatch(named) and not os.path.isdir(path)):
        return ModelFolder(Home(config.home).models / named.replace("/", "--"), named)
    return ModelFolder(path)
