"""This store's account of the sync folder. Without it, the next sync reads the folder again."""

from hardwon.store.catalogue import Table

TABLES = [
    Table(name, export=False, times=(), words=(), rebuilt=True)
    for name in ("synced_files", "synced_rows", "synced_items", "synced_times")
]
