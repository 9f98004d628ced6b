"""The search index. All of it is made again from the rows that it indexes."""

from hardwon.store.catalogue import Table

TABLES = [
    Table(name, export=False, times=(), words=(), rebuilt=True)
    for name in ("passages", "vectors", "vector_model", "index_blocks")
]
