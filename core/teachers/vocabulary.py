"""The 521 sounds that YAMNet has names for."""

import difflib
import zipfile
from functools import cache

from core.errors import EarmarkError
from core.teachers.weights import yamnet_file


@cache
def teacher_classes() -> list[str]:
    try:
        with zipfile.ZipFile(yamnet_file()) as archive:
            return archive.read(archive.namelist()[0]).decode().splitlines()
    except zipfile.BadZipFile as error:
        raise EarmarkError(f"{yamnet_file()} is not YAMNet with its list of classes.") from error


def search(text: str) -> list[str]:
    """The best first: those with all the words, then with any of them, then those spelt alike."""
    words, folded = text.casefold().replace("_", " ").split(), folded_classes()

    def hits(name: str) -> int:
        own = name.replace("(", "").replace(",", "").split()
        return sum(any(x.startswith(word.removesuffix("s")) for x in own) for word in words)

    found = sorted(filter(hits, folded), key=lambda name: (-hits(name), len(name)))
    found = found or difflib.get_close_matches(" ".join(words), folded)
    return [folded[name] for name in found] if words else teacher_classes()


def folded_classes() -> dict[str, str]:
    return {name.casefold(): name for name in teacher_classes()}


def named(text: str) -> list[str]:
    """The classes in a list with commas, though some have commas in their own names. Any part of
    such a name stands for it, if for no other."""
    folded, parts = folded_classes(), [x.strip().casefold() for x in text.split(",") if x.strip()]
    result = []
    while parts:
        size = max(n for n in range(len(parts) + 1) if not n or ", ".join(parts[:n]) in folded)
        whole = [x for x in folded if parts[0] in x.split(", ")]
        if not size and len(whole) != 1:
            near = "; ".join(search(parts[0])[:6]) or "nothing like it"
            raise EarmarkError(
                f"The teacher has no class {parts[0]}; it has {near}. `earmark sounds WORD` "
                "searches its classes."
            )
        result.append(folded[", ".join(parts[:size]) if size else whole[0]])
        parts = parts[size or 1 :]
    return result
