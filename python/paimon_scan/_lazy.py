"""A table as a lazy source of Polars."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ._settings import Settings, Table

if TYPE_CHECKING:
    import polars
    from typing_extensions import Unpack


def scan_polars(table: str | os.PathLike[str], **settings: Unpack[Settings]) -> polars.LazyFrame:
    """Fixes a table's snapshot, and plans each query of the frame with that query's columns, filter and limit."""
    import polars
    from polars.io.plugins import register_io_source

    from ._predicates import implied_filter

    for key in settings.keys() & {"columns", "where", "order_by", "limit"}:
        raise TypeError(f"scan_polars takes no {key!r}; use the frame's select(), filter(), sort() and head()")
    opened = Table(table, settings)
    schema = polars.DataFrame(opened.native.empty(opened.query())).schema
    # The reader tests the digits that "micros" drops, so its timestamps are not those that Polars sees.
    is_rounded = settings.get("timestamps") == "micros"
    exact = polars.Schema({n: polars.Null if is_rounded and t == polars.Datetime else t for n, t in schema.items()})

    def read(
        columns: list[str] | None, predicate: polars.Expr | None, limit: int | None, _batch_size: int | None
    ) -> Iterator[polars.DataFrame]:
        tested = [] if predicate is None else predicate.meta.root_names()
        needed = None if columns is None else [*columns, *tested]
        # Polars counts a limit in rows from before the predicate.
        pushed = None if predicate is None or limit is not None else implied_filter(predicate, exact)
        plan = opened.native.plan(opened.query(columns=needed, filter=pushed, limit=limit))
        for batch in opened.work.open(plan):
            frame = polars.DataFrame(batch) if plan.columns else polars.DataFrame(height=batch.num_rows)
            frame = frame if predicate is None else frame.filter(predicate)
            yield frame if columns is None or columns == frame.columns else frame[:, columns]

    return register_io_source(read, schema=schema, is_pure=True)
