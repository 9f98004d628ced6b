"""The store's own bookkeeping."""

from hardwon.store.catalogue import Table
from hardwon.store.versions import by

TABLES = [
    Table("hardwon_schema", export=False, rebuilt=True),
    Table("counters", export=False, rebuilt=True),
    Table("upgrade", export=False, words=()),
    Table("revivals", merge=by()),
    Table("forgotten", merge=by(), times=()),
]
