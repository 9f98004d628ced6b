"""The vectors of passages. They are handed in and out as one signed byte for each dimension."""

from collections.abc import Mapping
from typing import Any

from hardwon.index.queries import BLOCK_SIZE, PassageQueries
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries


class Vectors(Queries):
    _column = "vector"

    def save(self, model: str, vectors: Mapping[int, bytes], wait: float | None = None) -> None:
        written = {seq: self._written(vector) for seq, vector in vectors.items()}
        with self.db.transaction(wait):
            update = "UPDATE passages SET model = :model WHERE seq IN (:seqs) RETURNING seq"
            # Some may be forgotten by now.
            present = [
                seq for seqs in in_batches(list(vectors)) for seq in self.db.column(update, model=model, seqs=seqs)
            ]
            self.db.insert(
                "vectors",
                [{"passage": seq, "model": model, "vector": written[seq]} for seq in present],
                "ON CONFLICT (passage) DO UPDATE SET model = excluded.model, vector = excluded.vector",
            )
            PassageQueries(self.db).changed(present, vectors=True)

    def block(self, block: int, model: str) -> list[tuple[int, bytes]]:
        return self.db.tuples(
            f"""SELECT passage, {self._column} FROM vectors
                WHERE passage >= :first AND passage < :next AND model = :model ORDER BY passage""",
            first=block * BLOCK_SIZE,
            next=(block + 1) * BLOCK_SIZE,
            model=model,
        )

    def require_model(self, model: str, *, switch: bool = False) -> None:
        """Before writing vectors: makes this the store's model, or raises as `check_model` does."""

    def check_model(self, model: str) -> None:
        """Raises `ProviderError` if someone else has chosen another model for the store."""

    def indexed_size(self, model: str) -> int:
        """How many dimensions the server's index of this model's vectors has, or 0 if there is none."""
        return 0

    def keep_index(self, model: str) -> None:
        """Give the server an index of the vectors, if it would pay."""

    def _written(self, vector: bytes) -> Any:
        return vector
