"""Train a tagger on the labelled clips, and tag the rest with it: what sounds, but not when."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from core.audio.clips import Clip, clips_of
from core.audio.recording import Recording
from core.errors import EarmarkError
from core.evaluation.report import joined, tag_report
from core.evaluation.tagging import TAG_THRESHOLD
from core.labels.frames import Targets
from core.labels.table import Label
from core.progress import Progress
from core.recipes.activity.config import FbcrnnTaggerConfig
from core.recipes.activity.tagging import FbcrnnTagger
from core.recipes.caching import Features, computed_features
from core.recipes.config import TaggerConfig
from core.recipes.detector import Listener
from core.recipes.material import (
    Labels,
    in_split,
    is_settled,
    load_targets,
    ready_to_train,
    sampler_for,
    schedule_for,
)
from core.recipes.outputs import CHECKPOINT, WEIGHTS, finish, truth_for, write_arrays
from core.teachers import yamnet
from core.teachers.teacher import Hearing
from core.training.checkpoint import save_tensors
from core.training.device import choose_device, use_threads
from core.training.loop import fit
from core.training.objective import Tagging
from core.workspace.runs import TRAINING, Run

Clips = Sequence[tuple[Recording, Clip]]


class YamnetTagger:
    def __init__(self, config: TaggerConfig, classes: list[str]) -> None:
        self.extractor = Hearing(yamnet.Yamnet(), expansion=config.expansion)
        self.classes, self.device = classes, "cpu"

    def vector(self, features: Features, recording: Recording, clip: Clip) -> np.ndarray:
        seconds = max(1, math.floor(clip.offset - clip.onset))
        heard = features[recording].read(int(clip.onset), seconds)
        return yamnet.pooled(heard[:, yamnet.Yamnet.sizes[0] :].astype(np.float32))

    def fit(self, run: Run, features: Features, targets: Labels, progress: Progress) -> None:
        progress("Fitting the tagger", 0, 1)
        rows = []
        for recording in features:
            known = Targets(targets.get(recording.path, []), self.classes)
            for clip in clips_of(recording):
                tags = known.clip(clip.onset, 100, (clip.offset - clip.onset) / 100)[1]
                if not np.isnan(tags).all():
                    vector = self.vector(features, recording, clip)
                    rows.append((vector, tags, recording.domain == "real"))
        self.head = yamnet.fit_head(*map(np.array, zip(*rows, strict=True)))
        write_arrays(run, "model", self.head)

    def scores(self, features: Features, clips: Clips) -> Iterator[np.ndarray]:
        return (yamnet.tag_scores(self.head, self.vector(features, *each)) for each in clips)


class ResnetTagger:
    def __init__(self, config: TaggerConfig, classes: list[str]) -> None:
        from core.teachers.resnet import TaggingResNet

        self.config, self.extractor = config, config.spectrum
        self.device = str(choose_device(config.device))
        network = TaggingResNet(len(classes), config.fresh_stem)
        self.model = Listener(config, classes, network).to(self.device)

    def fit(self, run: Run, features: Features, targets: Labels, progress: Progress) -> None:
        config = self.config
        sampler = sampler_for(self.model, config, features, targets)
        sampler.streams.pop("unlabelled", None)
        if not sampler.streams:
            raise EarmarkError("No clip has labels for the tagger to learn from.")
        draw = ready_to_train(self.model, config, sampler)
        checkpoint = run.folder / CHECKPOINT
        progress(TRAINING, 0, config.steps)
        for done, losses in fit(self.model, [Tagging()], draw, schedule_for(config), checkpoint):
            run.log_losses(done, losses)
            progress(TRAINING, done, config.steps)
        save_tensors(run.folder / WEIGHTS, self.model.state_dict())

    def scores(self, features: Features, clips: Clips) -> Iterator[np.ndarray]:
        seconds = self.model.frame_seconds
        windows = ((features[each], round(clip.onset / seconds)) for each, clip in clips)
        return (tags for _, tags, _ in self.model.hear(windows))


def run_tagger(run: Run, progress: Progress) -> None:
    settings, classes = run.read("config"), list(run.read("manifest")["classes"])
    use_threads(settings["threads"])
    torch.manual_seed(settings["seed"])
    tagger: FbcrnnTagger | YamnetTagger | ResnetTagger
    if complete := settings["model"] == "fbcrnn":  # what is not tagged is absent
        tagger = FbcrnnTagger(FbcrnnTaggerConfig(**settings), classes)
    else:
        kind = YamnetTagger if settings["model"] == "yamnet" else ResnetTagger
        tagger = kind(TaggerConfig(**settings), classes)
    features, skipped = computed_features(run, tagger.extractor, progress)
    training = in_split(features, "train")
    targets = load_targets(run, training)
    tagger.fit(run, training, targets, progress)

    untagged = [x for x in training if not is_settled(targets.get(x.path, []), classes, True)]
    untagged = [x for x in untagged if not (complete and x.path in targets)]
    clips = [
        (x, clip) for x in [*untagged, *in_split(features, "validation")] for clip in clips_of(x)
    ]
    labels: list[Label] = []
    best: dict[str, np.ndarray] = {}
    scored = zip(clips, tagger.scores(features, clips), strict=True)
    for index, ((recording, clip), scores) in enumerate(scored):
        progress("Tagging", index, len(clips))
        if recording.split == "validation":
            best[clip.timeline] = np.maximum(best.get(clip.timeline, 0), scores)
            continue
        for name, score in zip(classes, scores.tolist(), strict=True):
            present = score > TAG_THRESHOLD
            labels.append(Label(*clip, name, present, True, round(score, 4), "predictions"))
    run.write_labels("pseudo_labels", labels)
    truth = truth_for(run, best)
    report = joined(tag_report(truth, best, classes, complete) if truth else {})
    finish(run, report, truth, labelled=len(untagged), skipped=skipped, device=tagger.device)
