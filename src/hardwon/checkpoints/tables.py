"""Checkpoints."""

from hardwon.store.catalogue import Table

TABLES = [Table("checkpoints", kind="checkpoint", words=("note",))]
