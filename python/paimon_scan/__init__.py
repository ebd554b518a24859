"""Reads Apache Paimon tables as Arrow, with no JVM. Start with `scan`, or with `scan_polars` for a lazy frame."""

from ._lazy import scan_polars
from ._native import VERSION, Batches
from ._scan import Scan, scan
from ._settings import Settings
from .errors import (
    CancelledError,
    CorruptError,
    DataError,
    DeniedError,
    Error,
    InternalError,
    InvalidError,
    MemoryLimitError,
    NotFoundError,
    StorageError,
    UnsupportedError,
)

__version__ = VERSION

__all__ = [
    "Batches",
    "CancelledError",
    "CorruptError",
    "DataError",
    "DeniedError",
    "Error",
    "InternalError",
    "InvalidError",
    "MemoryLimitError",
    "NotFoundError",
    "Scan",
    "Settings",
    "StorageError",
    "UnsupportedError",
    "scan",
    "scan_polars",
]
