"""A planned read of a table."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from . import _native
from ._settings import Settings, Table, Work, size, typed, whole

if TYPE_CHECKING:
    from typing_extensions import Unpack


def scan(
    table: str | os.PathLike[str],
    columns: Iterable[str] | None = None,
    where: str | None = None,
    *,
    order_by: str | None = None,
    limit: int | None = None,
    **settings: Unpack[Settings],
) -> Scan:
    """Fixes a table's snapshot and plans a read of it. No data file is opened until the rows are taken.

    Args:
        table: A folder or a URL, or `database.table` with a `warehouse` or a `catalog`. `$NAME` after it picks a
            system table.
        columns: Names such as `id`, `address.city` and `props['source']`. The default is all.
        where: A SQL condition, which is applied exactly.
        order_by: SQL such as `total DESC, id`. It needs a `limit`.
        limit: The most rows to return.
    """
    names = [columns] if isinstance(columns, str) else None if columns is None else list(columns)
    query = {
        "columns": None if names is None else [typed("each of columns", name, str) for name in names],
        "where": typed("where", where, str),
        "orderBy": typed("order_by", order_by, str),
        "limit": whole("limit", limit),
    }
    opened = Table(table, settings)
    try:
        plan = opened.native.plan(opened.query(**query))
    finally:
        opened.native.cancel()
    return Scan(plan, opened.work)


class Scan:
    """The rows of a query at one snapshot. pyarrow, Polars, DuckDB and pandas take it as an Arrow stream.

    It can be read any number of times, from any thread, and pickled. A pickle holds the credentials that were passed
    as arguments, and none from the environment.
    """

    def __init__(self, plan: _native.Plan, work: Work) -> None:
        self._plan = plan
        self._work = work

    @property
    def snapshot(self) -> int | None:
        """The id of the snapshot that is read, or of the end of a range; `None` for an empty table."""
        return self._plan.snapshot

    @property
    def column_names(self) -> list[str]:
        return self._plan.columns

    def read(self) -> _native.Batches:
        """Reads all rows into memory. Unlike a library that drains the stream, it raises this package's errors."""
        return self._work.open(self._plan).read()

    def batches(self) -> Iterator[_native.Batches]:
        """Gives the rows a few thousand at a time. Dropping the iterator ends the read."""
        return self._work.open(self._plan)

    def splits(self, split_size: int | str | None = None) -> list[Scan]:
        """Scans that together give this one's rows, for other processes or machines.

        Each reads on one thread, unless `threads` was given.

        Args:
            split_size: Cuts a split that stores more than this, such as `"64MiB"`, into pieces.
        """
        work = replace(self._work, threads=self._work.threads or 1)
        return [Scan(plan, work) for plan in self._plan.splits(size(split_size))]

    def __arrow_c_schema__(self) -> object:
        return self._plan.schema()

    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object:
        return self._work.open(self._plan).export()

    def __repr__(self) -> str:
        return f"<paimon_scan.Scan of {self._plan.location!r} at snapshot {self.snapshot}: {self.column_names}>"
