"""The two databases, and what every feature's queries are built on. Each query is written once, and runs on both."""

from hardwon.store.database import Store

__all__ = ["Store"]
