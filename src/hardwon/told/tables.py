"""What agents were told."""

from hardwon.capture.tables import NAMED_SESSION_HAS_MOVED
from hardwon.store.catalogue import Table
from hardwon.told.queries import KEPT

TABLES = [
    Table("recalls", export=False, words=("query", "text"), follows=NAMED_SESSION_HAS_MOVED, expires=True, kept=KEPT),
    Table("recall_hits", export=False, words=()),
    Table("mutes", words=()),
]
