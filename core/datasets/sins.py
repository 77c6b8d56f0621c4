"""SINS, a week in one home, and DCASE 2018 task 5, which was cut from it."""

import re
from pathlib import Path

from core.audio.clips import CLIP_SECONDS
from core.datasets.layout import Layout, Part
from core.errors import EarmarkError
from core.files import visible_files
from core.labels.activities import clock_of, merged
from core.labels.diary import read_diary
from core.labels.matching import AUDIO_SUFFIXES
from core.labels.table import Label
from core.labels.text import read_lines
from core.progress import counted
from core.workspace.datasets import Calendar

SINS_NAME = re.compile(r"(Node(\d+))_\d{8}_\d{6}_\d{3}_audio")
TASK5_NAME = re.compile(r"(DevNode\d+)_ex(\d+)_(\d+)")
OTHER_ROOMS = {9: "bedroom", 10: "bedroom", 11: "wcroom", 12: "hall", 13: "bathroom"}
MERGES = {"calling": "social activity", "visit": "social activity"}
UNUSABLE = "dont use"
SEAM_SECONDS = 0.1  # the diary leaves 20 ms between two activities


def named(root: Path, pattern: re.Pattern[str], glob: str) -> dict[Path, re.Match[str]]:
    """The audio files whose names fit, if one lies where the data set has them."""
    if not any(next(root.glob("*/" * depth + glob), None) for depth in range(5)):
        return {}
    files = visible_files(root, AUDIO_SUFFIXES)
    return {file: match for file in files if (match := pattern.fullmatch(file.stem))}


def find_sins(root: Path, labels: Path | None) -> Layout | None:
    """The nodes of one room, which is the living room if they are there."""
    if not (files := named(root, SINS_NAME, "Node*_audio.*")):
        return None
    rooms = {file: OTHER_ROOMS.get(int(match[2]), "living") for file, match in files.items()}
    room = rooms[min(files, key=lambda file: int(files[file][2]))]
    inside = [file for file in files if rooms[file] == room]
    layout = Layout("SINS", root, [Part(inside)], places={x: (files[x][1], "", 0) for x in inside})
    if others := sorted({match[1] for file, match in files.items() if rooms[file] != room}):
        layout.notes.append(f"Left out, as they stand in other rooms: {', '.join(others)}.")
    own = f"{room}_labels.csv"
    near = (folder / "annotation" / own for folder in (root, *root.glob("*/"), *root.parents[:4]))
    places = [labels / own, labels / "annotation" / own, labels] if labels else near
    if path := next((path for path in places if path.is_file()), None):
        add_diary(layout, path)
    elif not labels:
        layout.notes.append(
            f"There is no diary: copy the folder annotation from SINS's GitHub repository into "
            f"{root}, and import again."
        )
    return layout


def add_diary(layout: Layout, path: Path) -> None:
    if not (diary := read_diary(path)):
        return
    if any(label.name == "sleeping" for label in diary) and path.name == "labels.csv":
        raise EarmarkError(f"{path} mixes rooms with activities; name living_labels.csv instead.")
    used = [x._replace(name=MERGES.get(x.name, x.name)) for x in diary if x.name != UNUSABLE]
    layout.labels = merged(used, SEAM_SECONDS)
    whole = path.with_name("labels.csv")
    sleeps = [x for x in (whole.is_file() and read_diary(whole)) or [] if x.name == "sleeping"]
    # The days of arrival and departure join their neighbours.
    nights = [(x.onset + x.offset) / 2 for x in sleeps[1:-1]]
    layout.calendar = Calendar(nights, [x[1:3] for x in diary if x.name == UNUSABLE])
    layout.notes.append(
        f"From {path.name}: calling and visit are merged into social activity, and "
        f'{counted(len(layout.calendar.excluded), "span")} marked "{UNUSABLE}" will be left out.'
    )


def find_task5(root: Path) -> Layout | None:
    """It has no clock. Each session of one activity gets its own, with the segments in order."""
    if not (files := named(root, TASK5_NAME, "DevNode*_ex*")):
        return None
    layout = Layout("DCASE 2018 task 5", root, [Part(list(files))])
    for file, match in files.items():
        layout.places[file] = match[1], f"session {match[2]}", CLIP_SECONDS * (int(match[3]) - 1)
    places = {file.name: place for file, place in layout.places.items()}
    spans = set()
    for table in (path for path in (root / "meta.txt", *root.glob("*/meta.txt")) if path.is_file()):
        for cells in map(str.split, read_lines(table)):
            if len(cells) > 1 and (place := places.get(Path(cells[0]).name)):
                spans.add(Label(clock_of(place[1]), place[2], place[2] + CLIP_SECONDS, cells[1]))
    layout.labels = merged(spans)
    if not spans:
        layout.notes.append(f"There are no labels, since {root / 'meta.txt'} is missing.")
    return layout
