"""When this store took in its events."""

from hardwon.store.catalogue import Table

TABLES = [Table("watermarks", export=False, rebuilt=True)]
