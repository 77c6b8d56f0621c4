"""The time at which a recording began, from its name."""

import re
from datetime import datetime
from pathlib import PurePosixPath

from core.labels.activities import on_wall_clock

STAMP = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_./]?(\d\d)[-_./]?(\d\d)\D{0,4}"
    r"(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d)(?:[-_.](\d{3})(?=_audio)|\.(\d{3}))?)?(?!\d)"
)
# Early AudioMoths count the seconds since 1970 in hexadecimal.
AUDIOMOTH = re.compile(r"(5[89A-F]|6[0-9A-F])[0-9A-F]{6}\.WAV")


def stamp(path: str) -> float | None:
    """The time in a file's name, whose date may also be in its folder's."""
    if AUDIOMOTH.fullmatch(name := PurePosixPath(path).name):
        return int(name[:8], 16)
    for text in (name, path):
        for match in STAMP.finditer(text):
            *whole, sins, decimals = (int(part or 0) for part in match.groups())
            try:
                return on_wall_clock(datetime(*whole)) + (sins or decimals) / 1000  # type: ignore[arg-type]
            except ValueError:
                continue
    return None
