"""Runs an ONNX embedding model on the CPU.

Each text is a run of its own. An 8-bit model scales its activations over the whole input, so in a batch a text's
vector would depend on its neighbours. On a CPU, padded batches are also slower for all but very short texts.
"""

import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from hardwon.core.errors import ProviderError
from hardwon.providers.base import Vectors, unit_rows
from hardwon.providers.model_folder import Layout
from hardwon.text.plain import clean, one_line

_CHARACTERS_PER_TOKEN = 32  # A generous bound, which saves tokenizing the whole of a huge text.
_INPUT_TYPES = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}


class LocalEmbedder:
    def __init__(self, model: str, layout: Layout, mend: str, threads: int = 1) -> None:
        self.model = model
        self._threads = max(1, threads)
        self.batch_size = 8 if self._threads == 1 else 32 * self._threads
        self._layout = layout
        self._mend = mend
        reading = layout.tokenizer
        try:
            from tokenizers import Tokenizer, Truncation

            tokenizer = Tokenizer.from_str(reading.read_text(encoding="utf-8-sig"))
            tokenizer.padding = None
            tokenizer.truncation = Truncation(max_length=layout.max_tokens)
            self._tokenizer = tokenizer.compile()
            reading = layout.weights
            self._session = _open_session(layout)
        except ImportError as error:
            need = " It needs Microsoft's Visual C++ Redistributable." * (sys.platform == "win32")
            raise ProviderError(f"ONNX Runtime does not load: {one_line(str(error), 300)}{need}") from error
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise ProviderError(f"Cannot load {reading}: {one_line(str(error), 300)} {mend}") from error
        self._inputs = {item.name: _INPUT_TYPES.get(item.type, np.int64) for item in self._session.get_inputs()}
        outputs = [item.name for item in self._session.get_outputs()]
        self._output = next(
            (name for name in ("sentence_embedding", "last_hidden_state") if name in outputs), outputs[0]
        )
        self._dimensions = len(self.embed_query("ready"))  # Also shows at once whether the model runs.

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, self._dimensions), np.float32)
        prefixed = (self._layout.text_prefix + text for text in texts)
        if self._threads == 1:
            return unit_rows([self._run(text) for text in prefixed], len(texts), self.model)
        with ThreadPoolExecutor(self._threads) as pool:
            return unit_rows(list(pool.map(self._run, prefixed)), len(texts), self.model)

    def embed_query(self, text: str) -> Vectors:
        return unit_rows([self._run(self._layout.query_prefix + text)], 1, self.model).ravel()

    def close(self) -> None:
        self._session = None

    def _run(self, text: str) -> Any:
        if (session := self._session) is None:
            raise ProviderError(f"{self.model} has been closed.")
        text = clean(text.strip()[: self._layout.max_tokens * _CHARACTERS_PER_TOKEN])
        try:
            # A "[SEP]" in the user's text is text, not the model's separator.
            ids = np.array([self._tokenizer.encode(text, encode_special_tokens=True).ids])
            known = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
                "position_ids": np.arange(ids.size)[None],
            }
            feed = {name: known[name].astype(kind) for name, kind in self._inputs.items() if name in known}
            states = session.run([self._output], feed)[0][0]
        except Exception as error:
            cause = one_line(str(error), 300)
            raise ProviderError(f"Cannot run {self._layout.weights}: {cause} {self._mend}") from error
        return states if states.ndim == 1 else _pooled(states, self._layout.pooling)


def _open_session(layout: Layout) -> Any:
    # Unless this is set before its import, ONNX Runtime writes a device id under HOME and uploads usage events.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # No pool of threads, so nothing spins.
    options.enable_mem_pattern = False  # It would keep a plan for each length of text.
    options.log_severity_level = 4  # Failures are raised, and a hook's stderr must stay empty.
    return onnxruntime.InferenceSession(str(layout.weights), options, providers=["CPUExecutionProvider"])


def _pooled(states: Any, pooling: str) -> Any:
    if pooling == "mean":
        return states.mean(axis=0, dtype=np.float32)
    if pooling == "max":
        return states.max(axis=0)
    return states[0 if pooling == "cls" else -1].copy()  # A view would keep every token's state alive.
