"""From a Polars predicate to a descriptor's filter.

The filter only saves work, since Polars tests the rows again. So whatever is not known to mean the same on both sides
is left out. That includes any form that a later Polars gives its expressions.
"""

from __future__ import annotations

import io
import json
import math
from collections.abc import Iterator
from typing import Any

import polars

Node = dict[str, Any]
Filter = dict[str, object]

# Each with its name when the column is on the right.
COMPARISONS = {
    "Eq": ("eq", "eq"),
    "NotEq": ("ne", "ne"),
    "Lt": ("lt", "gt"),
    "LtEq": ("le", "ge"),
    "Gt": ("gt", "lt"),
    "GtEq": ("ge", "le"),
}
JUNCTIONS = {"And": "and", "LogicalAnd": "and", "Or": "or", "LogicalOr": "or"}
BOUNDS = {"Both": ("ge", "le"), "Left": ("ge", "lt"), "Right": ("gt", "le"), "None": ("gt", "lt")}
OF_TEXT = {"StartsWith": "starts_with", "EndsWith": "ends_with"}


class Untranslatable(Exception):
    pass


def implied_filter(predicate: polars.Expr, schema: polars.Schema) -> Filter | None:
    """A filter that every row of the predicate passes."""
    try:
        tree = json.loads(predicate.meta.serialize(format="json"))
    except polars.exceptions.PolarsError:
        return None
    parts = []
    for conjunct in _conjuncts(tree):
        try:
            parts.append(_filter(conjunct, schema))
        except (Untranslatable, polars.exceptions.PolarsError, RecursionError):
            continue
    return {"op": "and", "args": parts} if parts else None


def _conjuncts(tree: Node) -> Iterator[Node]:
    return _operands(tree, "and")


def _operands(tree: Node, junction: str) -> Iterator[Node]:
    """The ends of a chain of one junction, however long it is."""
    waiting = [tree]
    while waiting:
        match waiting.pop():
            case {"BinaryExpr": {"left": left, "op": op, "right": right}} if JUNCTIONS.get(op) == junction:
                waiting += [right, left]
            case other:
                yield other


def _filter(node: Node, schema: polars.Schema) -> Filter:
    """True, false and unknown for the same rows as the node."""

    def test(op: str, column: str, literal: Node) -> Filter:
        match _values(_series(literal), schema[column]):
            case [value] if value is not None:
                return {"op": op, "column": column, "value": value}
        raise Untranslatable

    match node:
        case {"Column": column} if schema[column] == polars.Boolean:
            return {"op": "eq", "column": column, "value": True}
        case {"BinaryExpr": {"op": op}} if op in JUNCTIONS:
            return {"op": JUNCTIONS[op], "args": [_filter(part, schema) for part in _operands(node, JUNCTIONS[op])]}
        case {"BinaryExpr": {"left": {"Column": column}, "op": op, "right": literal}} if op in COMPARISONS:
            return test(COMPARISONS[op][0], column, literal)
        case {"BinaryExpr": {"left": literal, "op": op, "right": {"Column": column}}} if op in COMPARISONS:
            return test(COMPARISONS[op][1], column, literal)
        case {"Function": {"function": {"Boolean": "Not"}, "input": [inner]}}:
            return {"op": "not", "args": [_filter(inner, schema)]}
        case {"Function": {"function": function, "input": [operand, *literals]}}:
            column = _column(operand, schema)
            match function, literals:
                case {"Boolean": "IsNull"}, []:
                    return {"op": "is_null", "column": column}
                case {"Boolean": "IsNotNull"}, []:
                    return {"op": "is_not_null", "column": column}
                case {"Boolean": {"IsBetween": {"closed": closed}}}, [low, high] if closed in BOUNDS:
                    lower, upper = BOUNDS[closed]
                    return {"op": "and", "args": [test(lower, column, low), test(upper, column, high)]}
                case {"Boolean": {"IsIn": {"nulls_equal": False}}}, [literal]:
                    return {"op": "in", "column": column, "values": _values(_members(literal), schema[column])}
                case {"StringExpr": str(name)}, [literal] if name in OF_TEXT:
                    return test(OF_TEXT[name], column, literal)
                case {"StringExpr": {"Contains": {"literal": True}}}, [literal]:
                    return test("contains", column, literal)
    raise Untranslatable


def _column(node: Node, schema: polars.Schema) -> str:
    match node:
        case {"Column": str(name)}:
            return name
        # Every integer of Paimon's fits.
        case {"Cast": {"expr": {"Column": str(name)}, "dtype": {"Literal": "Int64"}}} if schema[name].is_integer():
            return name
    raise Untranslatable


def _series(node: Node) -> polars.Series:
    if "Literal" not in node:
        raise Untranslatable
    return polars.select(polars.Expr.deserialize(io.StringIO(json.dumps(node)), format="json")).to_series()


def _members(node: Node) -> polars.Series:
    series = _series(node)
    if series.dtype != polars.List or len(series) != 1 or series[0] is None:
        raise Untranslatable
    members: polars.Series = series[0].drop_nulls()
    if members.is_empty():
        raise Untranslatable
    return members


def _values(series: polars.Series, column: polars.DataType) -> list[object]:
    """As a descriptor spells them."""
    own = series.dtype
    if series.has_nulls():
        raise Untranslatable
    if own.is_integer() and column.is_integer() or own.is_decimal() and column.is_decimal():
        return series.cast(polars.String).to_list()
    if own == column and own in (polars.String, polars.Boolean):
        return series.to_list()
    if own == column and own == polars.Date:
        return series.dt.to_string("%Y-%m-%d").to_list()
    if isinstance(own, polars.Datetime) and own == column:
        return series.dt.to_string("%Y-%m-%dT%H:%M:%S%.f").to_list()
    # Polars takes the two zeros for equal, and Paimon does not.
    if own == column and own.is_float() and all(value != 0 and math.isfinite(value) for value in series):
        return [repr(value) for value in series]
    raise Untranslatable
