"""The keyword arguments that every kind of scan takes, and their translation for the native module."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from typing import Literal, SupportsIndex, TypedDict

from . import _native
from .errors import InvalidError


class Settings(TypedDict, total=False):
    """Each means what the command line's flag of the same name does. `None` is the default."""

    warehouse: str | os.PathLike[str] | None
    catalog: Mapping[str, object] | None
    snapshot: int | None
    tag: str | None
    time: datetime | str | int | None
    branch: str | None
    options: Mapping[str, object] | None
    storage: Mapping[str, object] | None
    time_zone: str | None
    paimon_version: str | None
    row_kind: bool | None
    threads: int | None
    memory: int | str | None
    spill_folder: str | os.PathLike[str] | None
    timestamps: Literal["nanos", "micros", "struct", "exact"] | None
    strings: Literal["utf8", "binary", "utf8-view", "binary-view", "utf8-dictionary"] | None
    maps: Literal["map", "list"] | None


@dataclass(frozen=True)
class Work:
    """What one pass over the rows may use."""

    threads: int | None
    memory: int | None
    spill_folder: str | None

    def open(self, plan: _native.Plan) -> _native.Stream:
        return plan.open(json.dumps({"memoryBytes": self.memory, "spillFolder": self.spill_folder}), self.threads)


class Table:
    """A table at one snapshot, with the settings of its reads."""

    def __init__(self, name: str | os.PathLike[str], settings: Settings) -> None:
        for key in settings.keys() - Settings.__optional_keys__:
            near = get_close_matches(key, {*Settings.__optional_keys__, "columns", "where", "limit"} - {key}, n=1)
            raise TypeError(f"unexpected keyword argument {key!r}" + "".join(f"; did you mean {n!r}?" for n in near))
        threads = whole("threads", settings.get("threads"))
        if threads is not None and threads < 1:
            raise InvalidError("threads must be 1 or more")
        self.work = Work(threads, size(settings.get("memory")), _path(settings.get("spill_folder")))
        self._shape = {
            "rowKind": typed("row_kind", settings.get("row_kind"), bool),
            "output": {key: settings.get(key) for key in ("timestamps", "strings", "maps")},
        }
        time = settings.get("time")
        if isinstance(time, float):
            raise TypeError("time must be a datetime, text or whole epoch milliseconds, and not a float")
        chosen = {
            "warehouse": _path(settings.get("warehouse")),
            "catalog": _texts("catalog", settings.get("catalog")),
            "options": _texts("options", settings.get("options")),
            "snapshot": whole("snapshot", settings.get("snapshot")),
            "tag": typed("tag", settings.get("tag"), str),
            "time": None if time is None else str(time),
            "branch": typed("branch", settings.get("branch"), str),
            "timeZone": typed("time_zone", settings.get("time_zone"), str),
            "paimonVersion": typed("paimon_version", settings.get("paimon_version"), str),
        }
        storage = _texts("storage", settings.get("storage"))
        self.native = _native.Table(os.fspath(name), json.dumps(chosen), storage, self.work.memory)

    def query(self, **parts: object) -> str:
        return json.dumps({**self._shape, **parts})


def typed(name: str, value: object, kind: type) -> object:
    """The argument, if it is `None` or of that kind."""
    if value is None or isinstance(value, kind):
        return value
    raise TypeError(f"{name} must be a {kind.__name__}, and not {type(value).__name__}")


def whole(name: str, number: SupportsIndex | None) -> int | None:
    """Also takes the integers of NumPy."""
    if isinstance(number, bool) or not isinstance(number, SupportsIndex | None):
        raise TypeError(f"{name} must be an integer, and not {type(number).__name__}")
    return None if number is None else operator.index(number)


def size(given: int | str | None) -> int | None:
    return None if given is None else _native.parse_size(str(given))


def _path(path: str | os.PathLike[str] | None) -> str | None:
    return None if path is None else os.path.expanduser(path)


def _texts(name: str, options: Mapping[str, object] | None) -> dict[str, str]:
    """An option whose value is `None` is not set."""
    typed(name, options, Mapping)
    given = {key: value for key, value in (options or {}).items() if value is not None}
    return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in given.items()}
