"""Runs `earmark` as a user would, in a workspace of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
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
    output = subprocess.check_output([EARMARK, *map(str, arguments), "--json"])
    return json.loads(output) | {"wall_s": round(time.perf_counter() - start, 1)}
