"""The tests run against the real server, whose binary RECOLLECT_TEST_BINARY names. scripts/clients.sh runs them."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pytest

from recollect_client import Recollect, Space


def command(folder: Path, *args: str) -> list[str]:
    return [os.environ["RECOLLECT_TEST_BINARY"], *args, "--store", str(folder / "memory.db"), "--embedder", "none"]


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    log = folder / "log"
    with (
        log.open("w") as out,
        subprocess.Popen(command(folder, "serve", "--addr", "127.0.0.1:0"), stderr=out, env={}) as server,
    ):
        try:
            while not (found := re.search(r"url=(http://\S+) ", log.read_text())):
                assert server.poll() is None, log.read_text()
                time.sleep(0.02)
            yield found[1]
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def url(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    with serve(tmp_path_factory.mktemp("server")) as address:
        yield address


@pytest.fixture
def space(url: str) -> Iterator[Space]:
    with Recollect(url) as client:
        yield client.space(f"user@{uuid4()}")
