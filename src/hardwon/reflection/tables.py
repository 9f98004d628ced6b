"""How far a model has read, and what it has cost."""

from hardwon.store.catalogue import Table
from hardwon.store.versions import by

TABLES = [
    Table("reflections", times=(), local=("revision", "tries", "retry_at"), merge=by("through"), words=()),
    Table("llm_calls", times=("at",), export=False, words=("error",), forget="blank"),
]
