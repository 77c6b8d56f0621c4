"""ESC-50, fetched and laid out with a folder for each class, as the mixer takes sounds."""

import csv
import io
import os
import re
import shutil
import tempfile
import urllib.request
import zipfile
from http.client import HTTPException
from pathlib import Path

from core.errors import EarmarkError
from core.progress import Progress, silent
from core.workspace.store import Workspace

URL = "https://github.com/karoldvl/ESC-50/archive/master.zip"
TERMS = (
    "ESC-50 has 2,000 sounds of 50 classes, collected from Freesound by Karol J. Piczak. The "
    "download is about 600 MB, and takes 900 MB on disk. Its licence is CC BY-NC 3.0: give credit, "
    "and make no commercial use of it."
)
MEGABYTES, MOST_MEGABYTES, LARGEST_MEMBER = 620, 1000, 2e6
PLAIN_NAME = re.compile(r"\w[\w.-]*", re.ASCII)


def esc50_folder(workspace: Workspace) -> Path:
    return workspace.folder / "sounds" / "esc50"


def fetch(url: str, file: Path, progress: Progress) -> None:
    with urllib.request.urlopen(url, timeout=60) as response, file.open("wb") as out:
        total = int(response.headers.get("Content-Length", 0)) >> 20 or MEGABYTES
        while block := response.read(1 << 20):
            out.write(block)
            if max(total, done := out.tell() >> 20) > MOST_MEGABYTES:
                raise EarmarkError(f"{url} is far larger than ESC-50, so it was not fetched.")
            progress("Downloading ESC-50, in MB", min(done, total), total)


def unpack(archive: zipfile.ZipFile, folder: Path, progress: Progress) -> None:
    """No name in the archive becomes a path: only the plain names that its table lists."""

    def content(name: str) -> bytes:
        if archive.getinfo(top + name).file_size > LARGEST_MEMBER:
            raise ValueError(f"{name} is too large")
        return archive.read(top + name)

    top = archive.namelist()[0].partition("/")[0] + "/"
    rows = list(csv.DictReader(io.StringIO(content("meta/esc50.csv").decode())))
    if not 0 < len(rows) <= 2000:
        raise ValueError(f"it lists {len(rows):,} sounds")
    for index, row in enumerate(rows):
        progress("Unpacking ESC-50", index, len(rows))
        if not all(PLAIN_NAME.fullmatch(row[key]) for key in ("category", "filename")):
            raise ValueError(f"{row['category']}/{row['filename']} is not a plain name")
        (folder / row["category"]).mkdir(parents=True, exist_ok=True)
        (folder / row["category"] / row["filename"]).write_bytes(
            content(f"audio/{row['filename']}")
        )
    (folder / "LICENSE").write_bytes(content("LICENSE"))  # it credits each recording


def download_esc50(workspace: Workspace, progress: Progress = silent) -> Path:
    """Once. EARMARK_ESC50_URL names a mirror."""
    folder, url = esc50_folder(workspace), os.environ.get("EARMARK_ESC50_URL", URL)
    if folder.is_dir():
        return folder
    folder.parent.mkdir(exist_ok=True)
    if shutil.disk_usage(folder.parent).free < 2e9:
        raise EarmarkError(f"ESC-50 needs 2 GB free in {folder.parent} while it is unpacked.")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        file, draft = Path(scratch) / "esc50.zip", Path(scratch) / "sounds"
        try:
            fetch(url, file, progress)
        except (OSError, HTTPException) as error:
            raise EarmarkError(f"{url} could not be fetched ({error}).") from error
        try:
            with zipfile.ZipFile(file) as archive:
                unpack(archive, draft, progress)
        except (zipfile.BadZipFile, LookupError, ValueError, TypeError) as error:
            raise EarmarkError(f"{url} did not give ESC-50 whole ({error}).") from error
        draft.rename(folder)
    return folder
