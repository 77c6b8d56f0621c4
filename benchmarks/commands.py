"""Runs `earmark` as a user would, in a workspace of its own."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

EARMARK = Path(sys.executable).with_name("earmark")


@contextmanager
def fresh_workspace() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EARMARK_WORKSPACE"] = str(Path(folder) / "workspace")
        yield Path(folder)


def earmark(*arguments: object) -> dict[str, Any]:
    """The command's JSON, with the wall time that it took as `wall_s`."""
    start = time.perf_counter()
    done = subprocess.run([EARMARK, *map(str, arguments), "--json"], capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return json.loads(done.stdout) | {"wall_s": round(time.perf_counter() - start, 1)}


def megabytes(own: bool) -> int:
    """Of this process, or of all that were started on this workspace, shared libraries once."""
    total, workspace = 0, os.environ["EARMARK_WORKSPACE"].encode()
    for process in [Path("/proc/self")] if own else Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if own or workspace in (process / "environ").read_bytes():
                total += int((process / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total // 1024


@contextmanager
def peak_memory(own: bool = False, every: float = 0.25) -> Iterator[Callable[[], int]]:
    samples, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(every):
            samples.append(megabytes(own))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield lambda: max(samples)
    finally:
        done.set()
        samples.append(megabytes(own))
