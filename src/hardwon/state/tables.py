"""What the living state found worth telling."""

from hardwon.store.catalogue import Table

TABLES = [Table("concerns", export=False, derived=True, words=("text", "branch"))]
