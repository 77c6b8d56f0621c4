"""A teacher's scores become pseudo-labels, by forests that never label what they were fitted on."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from core.audio.cache import CachedFeatures
from core.audio.clips import CLIP_SECONDS, Clip
from core.audio.coverage import NONE, Nodes
from core.errors import EarmarkError
from core.parallel import core_count
from core.progress import Progress
from core.recipes.activity.config import ActivityConfig
from core.recipes.activity.home import Home
from core.recipes.activity.scoring import Scored, finish_run
from core.recipes.caching import Features, fill_cache, load_features
from core.recipes.outputs import write_arrays
from core.teachers.forest import Examples, Forests, Guesses, guess, median_of_three
from core.teachers.teacher import Hearing, Teacher
from core.teachers.yamnet import Yamnet
from core.workspace.runs import Run

ALL = -1  # in place of a test fold: the labels for a student that learns from every fold


def load_teacher(config: ActivityConfig) -> tuple[Teacher, int]:
    """The teacher, and in how many processes to run it."""
    if (name := config.pseudo_labels) == "yamnet":
        return Yamnet(), config.side_by_side
    from core.recipes.activity.tagging import FbcrnnTeacher
    from core.teachers.hub import HubTeacher
    from core.training.device import choose_device, use_threads

    use_threads(config.threads)
    device = str(choose_device(config.device))
    version = max((file.stat().st_mtime for file in Path(name).glob("*.safetensors")), default=0)
    kind = FbcrnnTeacher if Run(Path(name)).has("manifest") else HubTeacher
    return kind(name, device, version), 1


def second_scores(
    features: Features, hearing: Hearing, clips: Sequence[Clip]
) -> Iterator[np.ndarray]:
    """For each clip, scores of (seconds, classes): the mean over the channels that recorded."""
    recordings, nodes = Nodes(features), sorted({each.node for each in features})
    size = hearing.teacher.sizes[0]
    for clip in clips:
        middles = np.arange(clip.onset, clip.offset) + 0.5
        total, channels = np.zeros((len(middles), size), np.float32), np.zeros((len(middles), 1))
        for each in (each for node in nodes for each in recordings.during(node, clip)):
            if (inside := (each.start - 0.25 <= middles) & (middles < each.end + 0.25)).any():
                rows = ((middles[inside] - each.start) // hearing.seconds).astype(int)
                rows = rows.clip(0, features[each].frames - 1)
                heard = features[each].read(rows[0], rows[-1] - rows[0] + 1)[rows - rows[0], :size]
                total[inside] += each.channels * heard.astype(np.float32)
                channels[inside] += each.channels
        yield (total / np.where(channels, channels, np.nan)).astype(np.float32)


class Listening:
    """Pools the teacher's scores over nodes, into files, so that no dataset is too long."""

    def __init__(self, config: ActivityConfig, scratch: Path, progress: Progress) -> None:
        self.teacher, self.processes = load_teacher(config)
        self.scratch, self.progress = scratch, progress
        self.skipped: dict[str, dict[str, str]] = {}

    def examples(
        self, home: Home, nodes: Sequence[str], seconds: int, labels: np.ndarray
    ) -> Examples:
        """One for each clip, or with `seconds` of 1, for each second."""
        hearing, recordings = (
            Hearing(self.teacher, min(seconds, self.teacher.longest)),
            home.recordings(nodes),
        )
        stage = f"The teacher listens to {', '.join(nodes)}"
        fill_cache(home.run, recordings, hearing, self.processes, stage, self.progress)
        features, skipped = load_features(home.run, hearing, recordings=recordings)
        self.skipped |= {each["file"]: each for each in skipped}
        if not features:
            raise EarmarkError("No audio could be read: {file}: {reason}.".format(**skipped[0]))
        with tempfile.NamedTemporaryFile(dir=self.scratch, delete=False) as file:
            for index, scores in enumerate(second_scores(features, hearing, home.coverage.clips)):
                self.progress("Averaging over the microphones", index, len(home.folds))
                if seconds > 1:
                    heard = scores[~np.isnan(scores[:, 0])]
                    scores = heard.mean(axis=0) if len(heard) else scores[0]
                file.write(scores.tobytes())
        scores_file = CachedFeatures(Path(file.name), (self.teacher.sizes[0],), np.float32)
        if seconds > 1:
            return Examples(scores_file, home.coverage.per_clip(labels), home.folds)
        return Examples(scores_file, labels, home.by_second(home.folds))


def label_folds(
    forests: Forests,
    source: Examples,
    target: Examples,
    plan: dict[tuple, list[tuple[int, int]]],
    progress: Progress,
) -> dict[int, Guesses]:
    """`plan` has, for the folds that each forest leaves out, which (result, fold) it labels."""
    results = {key: Guesses.none(len(target.folds)) for uses in plan.values() for key, _ in uses}
    for index, (without, uses) in enumerate(plan.items()):
        progress("Fitting forests", index, len(plan))
        forest = forests.fit(source, without)
        for key, fold in uses:
            guess(forest, target, fold, results[key])
    return results


SCORED = -2  # the result that holds each fold as labelled by a forest that never saw it


def plan_for(
    source: str, folds: Sequence[int], tests: Sequence[int]
) -> dict[tuple, list[tuple[int, int]]]:
    """Which forest labels which fold for the student of which test fold.

    With a diary they are nested, or true labels would reach the student through the forest. Labels
    from Review reach it anyway, and are too few to spare; another home's are no fold's.
    """
    everything = [(ALL, fold) for fold in folds]
    others = {test: [(test, fold) for fold in folds if fold != test] for test in tests}
    if source == "diary":
        plan: dict[tuple, list] = {(fold,): [(ALL, fold), (SCORED, fold)] for fold in folds}
        for pair in combinations(folds, 2):
            if uses := [use for use in (pair, pair[::-1]) if use[0] in tests]:
                plan[pair] = uses
        return plan
    if source == "review":
        return {(): everything} | {(test,): [(SCORED, test), *others[test]] for test in tests}
    return {(): everything + [use for test in tests for use in [(SCORED, test), *others[test]]]}


def run_teach(run: Run, progress: Progress) -> None:
    config, kind, home = (
        ActivityConfig(**run.read("config")),
        run.read("manifest")["forest"],
        Home(run),
    )
    other = Run(run.folder / "other")
    origin = Home(other) if other.has("home") else home
    labels, folds = origin.seconds("examples"), np.unique(home.folds).tolist()
    tests = np.unique(home.folds[home.clips("truth") != NONE]).tolist()
    forests = Forests(config.trees, config.leaf_size, 0, min(config.side_by_side, core_count()))
    with tempfile.TemporaryDirectory(dir=run.folder) as scratch:
        listening = Listening(config, Path(scratch), progress)

        def label(seconds: int, plan: dict[tuple, list[tuple[int, int]]]) -> dict[int, Guesses]:
            target = listening.examples(home, home.nodes, seconds, home.seconds("targets"))
            source = listening.examples(origin, origin.forest_nodes, seconds, labels)
            return label_folds(forests, source, target, plan, progress)

        plan = plan_for(kind, folds, tests)
        clips = label(CLIP_SECONDS, plan)
        scored = []
        if tests:
            uses = {without: [x for x in own if x[0] == SCORED] for without, own in plan.items()}
            seconds = label(1, {without: own for without, own in uses.items() if own})
            scored = [Scored("teacher", "", 0, clips[SCORED].found, seconds[SCORED].found)]
    follows = home.coverage.follows
    smooth = {key: median_of_three(clips[key].found, follows) for key in (ALL, *tests)}
    if (smooth[ALL] == NONE).all():
        raise EarmarkError(
            "No forest could be fitted: its nodes heard no labelled clip, or the audio is too "
            "short to be cut into folds."
        )
    write_arrays(run, "pseudo", {str(key): found for key, found in smooth.items()})
    labelled = home.coverage.labels(smooth[ALL], clips[ALL].confidence, home.classes)
    finish_run(home, scored, labelled, list(listening.skipped.values()))
