"""Compares what a query gives with the `TypedDict` that it names."""

from functools import cache
from types import UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

columns_of = cache(get_type_hints)


def fits(value, hint):
    if get_origin(hint) in (Union, UnionType):
        return any(fits(value, one) for one in get_args(hint))
    if get_origin(hint) is Literal:
        return value in get_args(hint)
    return isinstance(value, int | float if hint is float else hint)


def misfits(row, shape):
    columns = columns_of(shape)
    found = [f"{shape.__name__} has no {name!r}" for name in row.keys() - columns.keys()]
    found += [f"{shape.__name__}: the query has no {name!r}" for name in columns.keys() - row.keys()]
    wrong = (name for name in row.keys() & columns.keys() if not fits(row[name], columns[name]))
    return found + [f"{shape.__name__}: {name!r} is {row[name]!r}" for name in wrong]
