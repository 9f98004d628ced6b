"""The search index of one run of passages, as arrays. A passage's row in its block is `seq % BLOCK_SIZE`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hardwon.index.queries import BLOCK_SIZE
from hardwon.text.passages import Role

Array = NDArray[Any]

ASKING = (Role.PROMPT, Role.REQUEST)
DIALOGUE = (*ASKING, Role.REPLY)
SPOKEN = (*DIALOGUE, Role.NARRATION)


class TextBlock(NamedTuple):
    # One entry for each row. A row with no passage has role 0.
    project: Array
    session: Array
    role: Array
    at: Array
    length: Array
    before: Array  # how many rows away the previous passage of the dialogue is, or 0
    after: Array
    turn: Array  # how many rows away the start of its turn is
    # The rows that hold terms[i] are rows[starts[i]:starts[i + 1]]. Entities are terms too.
    terms: Array
    starts: Array
    rows: Array
    counts: Array
    # The entities of row r are entities[entity_starts[r]:entity_starts[r + 1]].
    entity_starts: Array
    entities: Array


class VectorBlock(NamedTuple):
    slot: Array  # for each row, where its vector is, or -1
    rows: Array
    values: Array  # int8
    norms: Array
    signs: Array  # one bit for each dimension, a column for each vector: a first pass that reads an eighth as much


def text_block(passages: Sequence[tuple[Any, ...]]) -> TextBlock:
    seqs, projects, sessions, roles, times, terms, entities = zip(*passages, strict=True) if passages else ((),) * 7
    rows = np.array(seqs, np.int64) % BLOCK_SIZE

    def spread(values: Any, kind: Any) -> Array:
        column = np.zeros(BLOCK_SIZE, kind)
        column[rows] = values
        return column

    (term_list, term_counts), (entity_list, entity_counts) = _flat(terms), _flat(entities)
    pairs = np.concatenate([term_list, entity_list]).astype(np.uint64) << np.uint64(16)
    pairs |= np.concatenate([rows.repeat(term_counts), rows.repeat(entity_counts)]).astype(np.uint64)
    pairs, counts = np.unique(pairs, return_counts=True)
    keys = (pairs >> np.uint64(16)).astype(np.uint32)
    starts = np.flatnonzero(np.diff(keys.astype(np.int64), prepend=-1))
    session, role, at = spread(sessions, np.int32), spread(roles, np.uint8), spread(times, np.float64)
    return TextBlock(
        spread(projects, np.int32),
        session,
        role,
        at,
        spread(term_counts, np.float32),
        *_neighbours(session, role, at),
        _turns(session, role, at),
        keys[starts],
        np.append(starts, len(keys)).astype(np.int32),
        pairs.astype(np.uint16),
        counts.clip(max=255).astype(np.uint8),
        np.append(0, spread(entity_counts, np.int32).cumsum()).astype(np.int32),
        entity_list,
    )


def vector_block(vectors: Sequence[tuple[int, bytes]]) -> VectorBlock:
    size = len(vectors[-1][1]) if vectors else 0
    vectors = [vector for vector in vectors if len(vector[1]) == size]  # a server can change the model behind a name
    rows = np.array([seq for seq, _ in vectors], np.int64) % BLOCK_SIZE
    values = np.frombuffer(b"".join([vector for _, vector in vectors]), np.int8).reshape(len(rows), size)
    slot = np.full(BLOCK_SIZE, -1, np.int16)
    slot[rows] = np.arange(len(rows))
    exact = values.astype(np.float32)
    norms = np.sqrt(np.einsum("ij,ij->i", exact, exact)).clip(min=1)
    return VectorBlock(slot, rows.astype(np.int32), values, norms, np.ascontiguousarray(sign_bits(values).T))


def quantised(vector: Array) -> bytes:
    """A byte for each dimension. Only direction matters, so the scale is not kept."""
    return bytes(np.round(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes())


def sign_bits(values: Array) -> Array:
    packed = np.packbits(values > 0, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)


def _flat(packed: Sequence[bytes]) -> tuple[Array, Array]:
    return np.frombuffer(b"".join(packed), "<u4"), np.fromiter(map(len, packed), np.int64, len(packed)) // 4


def _neighbours(session: Array, role: Array, at: Array) -> tuple[Array, Array]:
    rows = np.flatnonzero(np.isin(role, DIALOGUE))
    rows = rows[np.lexsort((rows, at[rows], session[rows]))]
    together = session[rows[:-1]] == session[rows[1:]]
    first, second = rows[:-1][together], rows[1:][together]
    before, after = np.zeros(BLOCK_SIZE, np.int16), np.zeros(BLOCK_SIZE, np.int16)
    before[second], after[first] = first - second, second - first
    return before, after


def _turns(session: Array, role: Array, at: Array) -> Array:
    """A turn runs from one request to the next. One that began in an earlier block starts again in this one."""
    rows = np.flatnonzero(session)
    rows = rows[np.lexsort((rows, at[rows], session[rows]))]
    asks = np.isin(role[rows], ASKING)
    goes_on = np.roll(asks, 1) & (np.diff(at[rows], prepend=np.nan) == 0)  # a further chunk of one request
    opens = (asks & ~goes_on) | (np.diff(session[rows], prepend=0) != 0)
    turn = np.zeros(BLOCK_SIZE, np.int16)
    turn[rows] = rows[opens][opens.cumsum() - 1] - rows
    return turn
