"""Which recording, and which class, a label file means by a name."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from core.errors import EarmarkError
from core.labels.table import Label

AUDIO_SUFFIXES = {
    ".wav", ".w64", ".rf64", ".bwf", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff",
    ".aifc", ".caf", ".m4a", ".aac", ".wma", ".wv", ".amr",
}  # fmt: skip
# Any other ending, as in 7817.2308 or meeting.mix, is part of the name.
EXTENSIONS = AUDIO_SUFFIXES | {".mp4", ".webm", ".tsv", ".csv", ".txt", ".jams"}
Parts = tuple[str, ...]


def spellings(name: str) -> list[Parts]:
    """A path's parts: as written, then in any letter case, then without its extension too, and
    with underscores for spaces, as uploads get them."""
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")] or [""]
    folded = [unicodedata.normalize("NFC", part).casefold() for part in parts]
    stem, _, extension = folded[-1].rpartition(".")
    bare = stem if stem and f".{extension}" in EXTENSIONS else folded[-1]
    return [tuple(parts), tuple(folded), (*folded[:-1], bare.replace(" ", "_"))]


class FileMatcher:
    """Finds a recording by the longest path suffix that it shares with a name."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.endings: dict[tuple[int, Parts], list[str]] = defaultdict(list)
        self.whole: dict[tuple[int, Parts], list[str]] = defaultdict(list)
        self.folders: set[str] = set()
        for path in paths:
            self.folders.update(spellings(path)[1][:-1])
            for looseness, parts in enumerate(spellings(path)):
                self.whole[looseness, parts].append(path)
                for start in range(len(parts)):
                    self.endings[looseness, parts[start:]].append(path)

    def match(self, name: str) -> str | None:
        forms = spellings(name)
        for start in range(len(forms[0])):
            for looseness, parts in enumerate(forms):
                key = looseness, parts[start:]
                found = self.whole.get(key) or self.endings.get(key, [])
                if len(found) > 1:
                    raise EarmarkError(f"it could be {found[0]} or {found[1]}; add its folder")
                if found:
                    return found[0]
            if start + 2 == len(forms[0]) and forms[1][start] in self.folders:
                return None  # it names a folder that is here, and the file is not in it
        return None

    def match_all(self, names: Iterable[str]) -> tuple[dict[str, str], dict[str, str]]:
        """The recording for each name, and the reason for each name that has none."""
        matched, refused = {}, {}
        for name in names:
            try:
                if path := self.match(name):
                    matched[name] = path
                else:
                    refused[name] = "there is no such recording"
            except EarmarkError as error:
                refused[name] = str(error)
        # siteA/1.wav and siteB/1.wav are two recordings, even if only one of them is here.
        claims = defaultdict(list)
        for name, path in matched.items():
            claims[path].append(name)
        for path, rivals in claims.items():
            for name in rivals if len(rivals) > 1 else []:
                others = [other for other in rivals if not is_same_file(name, other)]
                if any(shared(other, path) >= shared(name, path) for other in others):
                    refused[name] = f"{others[0]} also matches {path}, and at least as well"
                    del matched[name]
        return matched, refused


def shared(a: str, b: str) -> int:
    """How many parts two paths have in common, from their ends."""
    ends = zip(spellings(a)[-1][::-1], spellings(b)[-1][::-1], strict=False)
    return [*(x == y for x, y in ends), False].index(False)


def is_same_file(a: str, b: str) -> bool:
    return shared(a, b) == min(len(spellings(a)[0]), len(spellings(b)[0]))


def unify_classes(labels: Iterable[Label], known: Iterable[str]) -> tuple[list[Label], list[str]]:
    """Read "Running water" and "running_water" as one class, and say where that was done."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFKC", name).casefold().replace("_", " ").rstrip(".")

    spelling = {key(name): name for name in known}
    labels = list(labels)
    names = dict.fromkeys(label.name for label in labels)
    unified = {name: spelling.setdefault(key(name), name) for name in names}
    notes = [f"Class {name} was read as {same}." for name, same in unified.items() if name != same]
    return [x._replace(name=unified[x.name]) for x in labels] if notes else labels, notes
