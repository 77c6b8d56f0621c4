"""A student of activities: what it is taught, and how its scores become one activity."""

from collections.abc import Sequence

import numpy as np
from safetensors.torch import load_file

from core.audio.clips import Clip
from core.progress import Progress, silent
from core.recipes.activity.config import ActivityConfig
from core.recipes.activity.home import Home
from core.recipes.activity.recogniser import Recogniser
from core.recipes.caching import Features
from core.recipes.outputs import WEIGHTS
from core.teachers.forest import Guesses
from core.training.device import choose_device
from core.training.windows import Microphones
from core.workspace.runs import Run


class Student(Recogniser):
    """It detects presence, in the place that absence has among the classes."""

    def __init__(self, config: ActivityConfig, home: Home) -> None:
        has_pairs = any(each.channels > 1 for each in home.recordings(home.nodes))
        super().__init__(config, len(home.classes), home.nodes, config.input, has_pairs)
        self.classes = home.classes
        self.is_absence = np.array(
            [x.casefold() == config.absence.casefold() for x in home.classes]
        )
        self.to(choose_device(config.device))

    def load(self, place: Run) -> "Student":
        self.load_state_dict(load_file(place.folder / WEIGHTS))
        return self

    def microphones(self, features: Features) -> Microphones:
        return Microphones(features, self.spectrum, self.nodes, self.kind)

    def tags(self, activities: np.ndarray) -> np.ndarray:
        """An absent clip has no tag. Any other has presence and its activity."""
        return np.eye(len(self.classes), dtype=bool)[activities] ^ self.is_absence

    def as_activities(self, scores: np.ndarray) -> np.ndarray:
        """Absence is 1 − presence."""
        return np.where(self.is_absence, 1 - scores, scores)

    def decide(self, scores: np.ndarray) -> tuple[int, float]:
        scores = self.as_activities(scores)
        return int(scores.argmax()), float(scores.max())

    def guess(
        self,
        microphones: Microphones,
        clips: Sequence[Clip],
        forwards: bool = False,
        progress: Progress = silent,
    ) -> Guesses:
        guesses = Guesses.none(len(clips), len(self.classes))
        for place, scores in self.scores(microphones, clips, forwards):
            progress("Finding activities", place, len(clips))
            guesses.scores[place] = self.as_activities(scores).clip(1e-9)
        return guesses
