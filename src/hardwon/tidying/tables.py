"""What `tidy` changed."""

from hardwon.store.catalogue import Table
from hardwon.store.versions import by

TABLES = [Table("tidyings", merge=by("undone", "left_at"), words=())]
