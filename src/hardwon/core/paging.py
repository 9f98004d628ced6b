"""A page of a long list."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from hardwon.core.errors import InvalidInput

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: tuple[T, ...]
    total: int  # on all pages
    page: int  # from 1. A page past the end gives the last
    pages: int
    first: int  # how many items come before this page

    def holding(self, items: Iterable[U]) -> "Page[U]":
        return Page(tuple(items), self.total, self.page, self.pages, self.first)

    def looked_up(self, by_ids: Callable[[Sequence[T]], Mapping[T, U]]) -> "Page[U]":
        """For a page of ids. Some may be forgotten by now."""
        found = by_ids(self.items)
        return self.holding(found[id] for id in self.items if id in found)


@dataclass(frozen=True, slots=True)
class Paging:
    """Which page is wanted."""

    page: int
    size: int

    def __post_init__(self) -> None:
        if min(self.page, self.size) < 1:
            raise InvalidInput("Pages are numbered from 1, and hold at least one item.")

    def first(self, total: int) -> int:
        return min(self.page - 1, max(0, total - 1) // self.size) * self.size

    def holding(self, items: Sequence[T], total: int) -> Page[T]:
        first = self.first(total)
        return Page(tuple(items), total, first // self.size + 1, max(1, math.ceil(total / self.size)), first)

    def of(self, everything: Sequence[T]) -> Page[T]:
        first = self.first(len(everything))
        return self.holding(everything[first : first + self.size], len(everything))
