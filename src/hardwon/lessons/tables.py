"""The trial of lessons."""

from hardwon.store.catalogue import Table
from hardwon.store.versions import ranked

TABLES = [Table("exposures", merge=ranked(lambda row: -row["at"]), words=()), Table("grades", export=False, words=())]
