"""`python -m training.statements` fits the statement classifier to statements.txt, and writes its weights.

It prints each variant's cross-validated accuracy on those examples. No session log is read.
"""

import json
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks import bench
from hardwon.claims.grammar.classifier import LABELS, WEIGHTS, features
from hardwon.claims.grammar.clauses import tidy
from hardwon.claims.grammar.forms import forms_of
from hardwon.core import config
from hardwon.providers.embeddings import open_embedder

EXAMPLES = Path(__file__).with_suffix(".txt")
VECTOR_SCALE = 3.0  # a unit vector's components are small beside the words' weights
PENALTY = 0.5
FOLDS = 5


def examples():
    label = None
    for line in EXAMPLES.read_text("utf-8").splitlines():
        if line.startswith("["):
            label = LABELS.index(line.strip("[]"))
        elif line and not line.startswith("#"):
            yield tidy(line), label


def word_matrix(texts):
    rows = [features(text, forms_of(text)) for text in texts]
    names = sorted(name for name, count in Counter(name for row in rows for name in row).items() if count > 1)
    return names, np.array([[row.get(name, 0.0) for name in names] for row in rows])


def fit(matrix, labels, steps=400):
    """Softmax regression by gradient descent with momentum. The loss is convex, so no seed is needed."""
    wanted = np.eye(len(LABELS))[labels]
    weights = velocity = np.zeros((matrix.shape[1], len(LABELS)))
    for _ in range(steps):
        scores = matrix @ weights
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        gradient = matrix.T @ (odds / odds.sum(axis=1, keepdims=True) - wanted) + PENALTY * weights
        velocity = 0.95 * velocity - gradient / len(labels)
        weights = weights + velocity
    return weights


def cross_validated(matrix, labels):
    fold, guesses = np.arange(len(labels)) % FOLDS, np.zeros_like(labels)
    for number in range(FOLDS):
        out = fold == number
        guesses[out] = (matrix[out] @ fit(matrix[~out], labels[~out])).argmax(axis=1)
    return f"{np.mean(guesses == labels):.1%} by class, {np.mean((guesses > 0) == (labels > 0)):.1%} lasting or not"


def main():
    texts, labels = zip(*examples(), strict=True)
    labels = np.array(labels)
    with bench.scratch(model=True), closing(open_embedder(config.load())) as embedder:
        model, vectors = embedder.model, embedder.embed(texts)
    names, words = word_matrix(texts)
    shipped = {"model": model}
    for variant, matrix in {"words": words, "words_and_vector": np.hstack([words, vectors * VECTOR_SCALE])}.items():
        print(f"{variant}, {len(texts)} examples: {cross_validated(matrix, labels)}")
        weights = fit(matrix, labels)
        shipped[variant] = {
            "features": dict(zip(names, weights.round(2).tolist(), strict=False)),
            "vector": (weights[len(names) :] * VECTOR_SCALE).round(2).tolist(),
        }
    WEIGHTS.write_text(json.dumps(shipped, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
