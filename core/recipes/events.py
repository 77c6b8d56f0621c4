"""Train a sound event detector, label the training audio with it, and measure it."""

from typing import Any

from core.evaluation.report import event_report, joined, tag_report, threshold_report
from core.labels.table import Label
from core.progress import Progress
from core.recipes.caching import Features, computed_features
from core.recipes.config import EventsConfig
from core.recipes.detector import Detector
from core.recipes.gap import measure_gap
from core.recipes.material import in_split, load_targets, unsettled
from core.recipes.outputs import WEIGHTS, finish, truth_for, write_arrays
from core.recipes.student import label, new_detector, train
from core.training.checkpoint import save_tensors
from core.training.device import choose_device, use_threads
from core.workspace.runs import Run


def run_events(run: Run, progress: Progress) -> None:
    config, manifest = EventsConfig(**run.read("config")), run.read("manifest")
    use_threads(config.threads)
    detector = new_detector(config, manifest["classes"])
    features, skipped = computed_features(run, detector.spectrum, progress)
    training, validation = in_split(features, "train"), in_split(features, "validation")
    targets = load_targets(run, training)

    detector = train(run, config, detector, training, targets, progress)
    save_tensors(run.folder / WEIGHTS, detector.state_dict())

    # A study's cells are there to be compared, so they spend no time on labelling.
    untimed = {} if run.is_cell else unsettled(training, targets, detector.classes)
    labels, curves = label(detector, untimed, progress)
    run.write_labels("pseudo_labels", labels)
    write_arrays(run, "curves", curves)
    if (blind := in_split(features, "blind")) and not run.is_cell:
        run.write_labels("blind", [x for x in label(detector, blind, progress)[0] if x.present])
    report, truth = score(run, detector, validation, progress)
    progress("Mapping the domain gap", 0, 1)
    given = [*truth, *(x for labels in targets.values() for x in labels if not x.is_guess)]
    report = joined(report, measure_gap(run, config, detector, features, given))
    finish(
        run,
        report,
        truth,
        labelled=len(untimed),
        skipped=skipped,
        device=str(choose_device(config.device)),
    )


def score(
    run: Run, detector: Detector, features: Features, progress: Progress
) -> tuple[dict[str, Any], list[Label]]:
    """The report on the validation recordings, and the truth that it rests on."""
    frames, tags, estimate = {}, {}, []
    scores = detector.scores(list(features.values()))
    for index, (path, seconds) in enumerate((each.path, each.seconds) for each in features):
        progress("Scoring", index, len(features))
        frames[path], tags[path] = next(scores)
        estimate += detector.decoder.events(path, frames[path], seconds)
    write_arrays(run, "scores", frames)
    run.write_labels("estimate", estimate)
    truth = truth_for(run, frames)
    reports = []
    if not all(label.is_tag for label in truth):
        lengths = {each.path: each.seconds for each in features}
        reports.append(event_report(truth, estimate))
        reports.append(threshold_report(truth, frames, lengths, detector.decoder))
    if truth:
        reports.append(tag_report(truth, tags, detector.classes))
    return joined(*reports), truth
