"""Vectors on PostgreSQL. Up to a size, clients copy them and search by themselves. Past it, the server searches."""

import hashlib
import time
from array import array
from collections.abc import Sequence
from typing import TypedDict

from hardwon.core.errors import ProviderError
from hardwon.core.model import digest
from hardwon.index.stored_vectors import Vectors
from hardwon.store.postgres import Postgres

# Below this, a client's own scan is quicker than asking the server, and its copy is small.
INDEX_FROM = 250_000

_CHOICE = "SELECT model, chooser FROM vector_model"
_HEADER = 4  # bytes before the numbers in a `halfvec` on the wire
_LOOK_SECONDS = 60.0
_INDEX_PREFIX = "vectors_near_"
_INDEX_SCAN = (
    "hnsw.iterative_scan = relaxed_order",
    "hnsw.max_scan_tuples = 20000",
    "hnsw.scan_mem_multiplier = 4",
    "enable_sort = off",  # the planner cannot tell how many rows the filter lets through
    "jit = off",
)
_NUMBERS = [str(number) for number in array("b", bytes(range(256)))]


class ModelChoiceRow(TypedDict):
    model: str
    chooser: str


class PgVectors(Vectors):
    db: Postgres

    def __init__(self, database: Postgres) -> None:
        super().__init__(database)
        self._in = schema = database.pgvector
        self._column = f"{schema}.halfvec_send(vector)"
        self._query = f"CAST(:query AS {schema}.halfvec)"
        self._cosine = f"1 - (vector OPERATOR({schema}.<=>) {self._query})"
        self._indexed: dict[str, tuple[float, int]] = {}

    def block(self, block: int, model: str) -> list[tuple[int, bytes]]:
        import numpy as np

        rows = super().block(block, model)
        return [(seq, np.frombuffer(sent, ">f2", offset=_HEADER).astype(np.int8).tobytes()) for seq, sent in rows]

    def _written(self, vector: bytes) -> str:
        return "[" + ",".join([_NUMBERS[byte] for byte in vector]) + "]"

    def require_model(self, model: str, *, switch: bool = False) -> None:
        """Two machines with different models would otherwise replace each other's vectors for ever."""
        chosen = self.db.row(_CHOICE, ModelChoiceRow)
        if not chosen or (chosen["model"] != model and (switch or chosen["chooser"] == self._me)):
            with self.db.transaction():
                if self.db.row(_CHOICE, ModelChoiceRow) == chosen:
                    self.db.execute("DELETE FROM vector_model")
                    self.db.insert("vector_model", [{"model": model, "chooser": self._me}])
        self.check_model(model)

    def check_model(self, model: str) -> None:
        chosen = self.db.row(_CHOICE, ModelChoiceRow)
        if chosen and chosen["model"] != model and chosen["chooser"] != self._me:
            raise ProviderError(
                f"This store is embedded with {chosen['model']}, chosen by {chosen['chooser']}, and your model is "
                f"{model}. Use theirs, or run `hardwon learn --switch-model` to change it for everyone."
            )

    def indexed_size(self, model: str) -> int:
        until, size = self._indexed.get(model, (0.0, 0))
        if time.monotonic() >= until:
            names = [name for name, valid in self._indexes() if valid and name.startswith(_index_name(model))]
            size = int(names[0].rpartition("_")[2]) if names else 0
            self._indexed[model] = time.monotonic() + _LOOK_SECONDS, size
        return size

    def keep_index(self, model: str) -> None:
        if self.indexed_size(model) or not self._has_enough(model):
            return
        with self.db.exclusive("indexing vectors") as claimed:
            self._indexed.clear()
            if claimed and not self.indexed_size(model):
                self._build_index(model)
                self._indexed.clear()

    def nearest_by_sign(self, model: str, query: bytes, allowed: bytes, limit: int) -> list[tuple[int, float]]:
        """Passages and their cosines, through the index. `allowed` has a bit for each passage, the lowest first."""
        size = self.indexed_size(model)
        return self.db.tuned_tuples(
            [f"hnsw.ef_search = {min(limit, 1000)}", *_INDEX_SCAN],
            f"""SELECT passage, {self._cosine} FROM vectors WHERE {self._is_indexed(model, size)}
                    AND CASE WHEN passage < :bits THEN get_bit(:allowed, passage) END = 1
                ORDER BY {self._signs("vector", size)} OPERATOR({self._in}.<~>) {self._signs(self._query, size)}
                LIMIT :limit""",
            query=self._written(query),
            allowed=allowed,
            bits=8 * len(allowed),
            limit=limit,
        )

    def cosines(self, model: str, query: bytes, seqs: Sequence[int]) -> list[tuple[int, float]]:
        """Of those of the passages that have a vector."""
        return self.db.tuples(
            f"""SELECT passage, {self._cosine} FROM vectors WHERE passage = ANY(CAST(:seqs AS INTEGER[]))
                    AND model = :model AND {self._in}.vector_dims(vector) = :size""",
            query=self._written(query),
            seqs="{" + ",".join(map(str, seqs)) + "}",
            model=model,
            size=len(query),
        )

    @property
    def _me(self) -> str:
        return f"{self.db.identity.person} on {self.db.identity.machine}"

    def _has_enough(self, model: str) -> bool:
        select = "SELECT 1 FROM passages WHERE value > 0 AND model = :model LIMIT 1 OFFSET :least"
        return bool(self.db.value(select, model=model, least=INDEX_FROM - 1))

    def _indexes(self) -> list[tuple[str, bool]]:
        return self.db.tuples(
            """SELECT c.relname, i.indisvalid FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
               WHERE i.indrelid = CAST('vectors' AS regclass) AND starts_with(c.relname, :prefix)""",
            prefix=_INDEX_PREFIX,
        )

    def _build_index(self, model: str) -> None:
        """Of the vectors' signs: it is a fraction of their size, and the server then compares its finds in full."""
        if self.db.value("SELECT 1 FROM pg_stat_progress_create_index WHERE relid = CAST('vectors' AS regclass)"):
            return  # the server goes on building for a client that has gone
        for name, _ in self._indexes():  # another model's, or one that was left half built
            self.db.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")
        latest = "FROM vectors WHERE model = :model ORDER BY passage DESC LIMIT 1"
        size = self.db.value(f"SELECT {self._in}.vector_dims(vector) {latest}", model=model)
        self.db.execute(
            f"""CREATE INDEX CONCURRENTLY {_index_name(model)}{size} ON vectors
                USING hnsw (({self._signs("vector", size)}) {self._in}.bit_hamming_ops)
                WHERE {self._is_indexed(model, size)}"""
        )
        self.db.execute("ANALYZE vectors")

    def _signs(self, vector: str, size: int) -> str:
        return f"CAST({self._in}.binary_quantize({vector}) AS bit({size}))"

    def _is_indexed(self, model: str, size: int) -> str:
        """An index's condition takes no parameters, so the model's name goes in as its hash."""
        hashed = hashlib.md5(model.encode(), usedforsecurity=False).hexdigest()
        return f"md5(model) = '{hashed}' AND {self._in}.vector_dims(vector) = {size}"


def _index_name(model: str) -> str:
    return f"{_INDEX_PREFIX}{digest(model, size=6)}_"
