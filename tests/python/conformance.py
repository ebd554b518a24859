"""Runs the cases of a conformance kit's `check-cli` through the package, in one process.

Usage: conformance.py KIT [CASE_TO_SKIP]...
"""

import argparse
import runpy
import sys
from pathlib import Path

import pyarrow

import paimon_scan

ARGUMENTS = argparse.ArgumentParser()
ARGUMENTS.add_argument("table")
ARGUMENTS.add_argument("--option", action="append", default=[])
for flag in ("--columns", "--where", "--format"):
    ARGUMENTS.add_argument(flag)


def failure_of(case, checker):
    given = ARGUMENTS.parse_args(case.arguments()[1:])
    try:
        # The cases expect Paimon's own columns, also of changes.
        settings = {"options": case.options, "time_zone": "UTC", "row_kind": False}
        rows = paimon_scan.scan(given.table, case.spec.get("columns"), given.where, **settings).read()
    except paimon_scan.Error as error:
        return None if case.refusal() and not isinstance(error, paimon_scan.InternalError) else repr(error)
    if case.refusal():
        return f"it must be refused: {case.refusal()}"
    stream = pyarrow.RecordBatchReader.from_stream(rows)
    try:
        row_type = case.type_of(stream.schema)
        return case.difference(row_type, checker["rows_of"](stream, row_type))
    except (checker["Mismatch"], pyarrow.ArrowException) as mismatch:
        return str(mismatch)


def main():
    kit, skipped = Path(sys.argv[1]), sys.argv[2:]
    checker = runpy.run_path(str(kit / "check-cli"))
    cases = [
        case for suite in [*sorted((kit / "suites").iterdir()), kit / "field"] for case in checker["load_cases"](suite)
    ]
    cases = [case for case in cases if not case.not_expressible() and case.id not in skipped]
    failures = [f"FAIL {case.id}: {failure}" for case in cases if (failure := failure_of(case, checker))]
    print(*failures, f"{len(cases) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 0 if cases and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
