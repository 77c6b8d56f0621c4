"""What the headings of columns mean."""

import re
from functools import lru_cache

# For each role, the headings that it goes by. Of several in one table, the first is taken.
HEADINGS = {
    "file": "filename file audiofile filepath beginpath beginfile infile path audio audiopath "
    "soundfile soundfiles wavfile recording inputfile datei dateiname fichier archivo",
    "onset": "onset eventonset start starttime begintime begin onsettime timestart from tstart "
    "beginn anfang début inicio",
    "offset": "offset eventoffset end endtime stop stoptime offsettime timeend to until tend "
    "ende fin",
    "duration": "duration deltatime length dauer durée duración",
    "class": "eventlabel label class commonname species annotation soundtype speciesname manualid "
    "top1match autoid scientificname speciescode classname category event calltype call activity "
    "speaker sound type tag klasse art classe espèce clase especie",
    "tags": "eventlabels labels tags",
    "score": "score confidence probability",
    "low": "lowfreq lowfrequency low minfreq freqmin fmin",
    "high": "highfreq highfrequency high maxfreq freqmax fmax",
    "channel": "channel",
    "folder": "folder",
    "date": "date",
    "selection": "selection",
    "file offset": "fileoffset",
    "end file": "endpath endfile",
}
ROLE_OF = {x: (role, rank) for role, xs in HEADINGS.items() for rank, x in enumerate(xs.split())}
UNITS = {"s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 0.001, "min": 60, "hz": 1, "khz": 1000}


@lru_cache(1 << 12)
def named(heading: str) -> tuple[str, int, float]:
    """A heading's role, its rank there, and its unit in seconds or hertz."""
    bare = re.sub(r"[(\[][a-z]+(:[a-z.]+)+[)\]]", "", heading.lower())  # as in (mm:ss)
    *words, last = re.findall(r"[^\W_]+", bare) or [""]
    unit = 60 if re.search(r"\bhh?:mm?[)\]]", heading.lower()) else 1
    if whole := ROLE_OF.get("".join(words) + last):
        return *whole, unit
    if last in UNITS and words:
        name = "".join(words[:-1] if words[-1] == "in" else words)
        return *ROLE_OF.get(name, ("", 0)), UNITS[last]
    return "", 0, 1
