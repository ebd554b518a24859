"""Other threads run while a read waits, and Ctrl-C ends it. The store is one of the test's own, which stalls."""

import os
import pickle
import signal
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars
import pyarrow
import pytest

import paimon_scan


@pytest.fixture
def stalled():
    """Storage options of a store that answers a request with Ctrl-C, which only a running Python thread can send."""
    ended = threading.Event()
    once = threading.Lock()

    class Store(BaseHTTPRequestHandler):
        def do_GET(self):
            if once.acquire(blocking=False):
                os.kill(os.getpid(), signal.SIGINT)
            ended.wait()

    with ThreadingHTTPServer(("127.0.0.1", 0), Store) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield {"s3.endpoint": f"http://127.0.0.1:{server.server_port}", "s3.access-key": "a", "s3.secret-key": "b"}
        ended.set()
        server.shutdown()


def test_ctrl_c_ends_planning(stalled):
    with pytest.raises(KeyboardInterrupt):
        paimon_scan.scan("s3://bucket/table", storage=stalled)


@pytest.mark.parametrize(
    "read", [paimon_scan.Scan.read, lambda rows: list(rows.batches()), pyarrow.table, polars.DataFrame]
)
def test_ctrl_c_ends_a_read(stalled, shop, read):
    local = paimon_scan.scan(shop / "numbers", storage=stalled)
    # A path of the same length keeps the pickle whole.
    path = bytes(shop / "numbers")
    numbers = pickle.loads(pickle.dumps(local).replace(path, b"s3://bucket/".ljust(len(path), b"t")))
    with pytest.raises(KeyboardInterrupt):
        try:
            read(numbers)
        except (OSError, polars.exceptions.ComputeError):
            # A library reports the broken stream first, and Python acts on the signal at its next call.
            time.sleep(0)
