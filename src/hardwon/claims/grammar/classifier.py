"""Tells what a clause is, by logistic regression over its words, its form and, where there is one, its vector.

There are two sets of weights, both fitted by `training/statements.py`. One needs the default embedding model.
The other reads the words alone, and serves for any other model, or none.
"""

import json
import re
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from hardwon.claims.grammar.forms import EXPLICIT
from hardwon.claims.grammar.lexicon import TOOLS, is_code, words_of
from hardwon.claims.grammar.typed import masked
from hardwon.providers.base import Vectors

LABELS = ("none", "directive", "decision", "fact", "habit")
WEIGHTS = Path(__file__).with_name("weights.json")


def features(clause: str, forms: frozenset[str]) -> dict[str, float]:
    tokens = [_token(word) for word in words_of(masked(clause))]
    grams = {*tokens, *map(" ".join, pairwise(["^", *tokens, "$"]))}
    # Scaled by length, so that a long clause is not a surer one.
    found = dict.fromkeys(grams, 3 / max(len(grams), 9) ** 0.5)
    found |= {f"<{form}>": 1.0 for form in forms} | {"<bias>": 1.0, f"<length {min(len(tokens) // 4, 4)}>": 0.5}
    return found | ({"<explicit>": 1.0} if forms & EXPLICIT else {})


def takes_vectors_of(model: str) -> bool:
    return bool(model == _weights()["model"])


def classify(clause: str, forms: frozenset[str], vector: Vectors | None = None) -> Mapping[str, float]:
    """Each label's probability."""
    weights = _weights()["words" if vector is None else "words_and_vector"]
    known = weights["features"]
    scores = sum(
        np.multiply(known[name], value) for name, value in sorted(features(clause, forms).items()) if name in known
    )
    if vector is not None:
        scores = scores + vector @ weights["vector"]
    odds = np.exp(scores - np.max(scores))
    return dict(zip(LABELS, (odds / odds.sum()).tolist(), strict=True))


def _token(word: str) -> str:
    if is_code(word):
        return "CODE"
    word = word.lower().replace("'", "")
    return "TOOL" if word in TOOLS and word != "go" else "NUMBER" if re.match(r"v?\d", word) else word


@cache
def _weights() -> dict[str, Any]:
    weights: dict[str, Any] = json.loads(WEIGHTS.read_bytes())
    weights["words_and_vector"]["vector"] = np.array(weights["words_and_vector"]["vector"])
    return weights
