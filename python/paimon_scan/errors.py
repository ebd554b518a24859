"""What a read can raise. A message names the table, the file and the cause, and never a secret."""


class Error(Exception):
    """The base of every failure of a read."""


class InvalidError(Error, ValueError):
    """An argument is malformed, or names a column, snapshot, tag or branch that the table lacks."""


class UnsupportedError(Error):
    """The read is well-formed, but cannot be done exactly. Another reader may be able to."""


class NotFoundError(Error, FileNotFoundError):
    """The table, or one of its files, does not exist."""


class DeniedError(Error, PermissionError):
    """The store or the catalog refused the credentials."""


class StorageError(Error, OSError):
    """The store or the catalog failed in another way."""


class CorruptError(Error):
    """A file is truncated or damaged."""


class DataError(Error):
    """Stored values break a rule of the table, or do not fit the Arrow type."""


class MemoryLimitError(Error, MemoryError):
    """The memory budget is too small."""


class CancelledError(Error):
    """The read was interrupted earlier."""


class InternalError(Error):
    """A fault of the library's."""
