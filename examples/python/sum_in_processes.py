"""Sums a column of a Paimon table on a pool of processes. Usage: sum_in_processes.py TABLE COLUMN"""

import sys
from multiprocessing import get_context

import pyarrow
import pyarrow.compute

import paimon_scan


def total(split: paimon_scan.Scan) -> float:
    return pyarrow.compute.sum(pyarrow.table(split)[0], min_count=0).as_py()


if __name__ == "__main__":
    rows = paimon_scan.scan(sys.argv[1], columns=[sys.argv[2]])
    with get_context("spawn").Pool() as pool:
        print(sum(pool.imap_unordered(total, rows.splits("64MiB"))))
