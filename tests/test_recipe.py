import shutil

import numpy as np
import pytest
from helpers import events_of, tiny, trained, weights, write_tones

from core.audio.cache import cached_features
from core.datasets.importing import import_dataset
from core.errors import EarmarkError
from core.labels.reading import read_table
from core.recipes.config import load_config
from core.recipes.detector import Detector
from core.recipes.events import run_events
from core.recipes.exporting import export_labels
from core.recipes.predicting import predict
from core.recipes.prepare import prepare_run
from core.workspace.corrections import Edit, Mark, append_edit
from core.workspace.datasets import open_dataset
from core.workspace.layers import prediction_layers, stacked_labels

UNLABELLED = "audio/train/unlabel_in_domain/unlabel_in_domain_00.wav"
LEARNS = {"steps": 200, "learning_rate": 0.02, "teacher_decay": 0.9}


def test_a_teacher_learns_labels_and_hears_long_audio_without_seams(dataset, tmp_path):
    run = trained(dataset, tiny(**LEARNS))
    assert run.read("results")["metrics"]["event_f1"] > 0.9
    assert prediction_layers(dataset) == [run.name]
    assert [x[2] for x in events_of(stacked_labels(dataset, run.name, UNLABELLED))] == [
        "Low",
        "High",
    ]

    events = [(4, 6, "Low"), (9, 11, "High"), (19.5, 21.5, "Low"), (31, 33.3, "High")]
    write_tones(tmp_path / "new/north/1.wav", events, seconds=33.3, rate=44_100)
    write_tones(tmp_path / "new/south/1.wav", seconds=0.01)
    (tmp_path / "new/broken.wav").write_text("not audio")
    result = predict(run, [tmp_path / "new"], tmp_path / "found.tsv")
    assert [each["file"] for each in result["skipped"]] == ["broken.wav"]
    table = read_table(tmp_path / "found.tsv")
    assert list(table.files) == ["north/1.wav", "south/1.wav"]
    found = events_of(x for x in table.labels if x.timeline == "north/1.wav")
    assert [x[2] for x in found] == [x[2] for x in events]
    np.testing.assert_allclose([x[:2] for x in found], [x[:2] for x in events], atol=0.2)


def test_a_student_learns_from_pseudo_labels_with_corrections_on_top(dataset, tmp_path):
    teacher = trained(dataset, tiny(**LEARNS))
    append_edit(dataset, Edit("reject", UNLABELLED, 0, 10, [Mark("Low", 0, 5, False)]), "me")
    append_edit(dataset, Edit("draw", UNLABELLED, 0, 10, [Mark("Low", 9, 10, True)]), "me")
    student = prepare_run(dataset, tiny(pseudo_labels=teacher.name))
    targets = [x for x in student.read_labels("targets") if x.timeline == UNLABELLED]
    kinds = {(x.name, x.kind) for x in targets if x.present}
    assert kinds == {("High", "predictions"), ("Low", "corrections")}

    export_labels(dataset, tmp_path / "out.tsv")
    exported = [x for x in read_table(tmp_path / "out.tsv").labels if x.timeline == UNLABELLED]
    assert events_of(exported) == events_of(targets)
    assert len(read_table(tmp_path / "out_weak.tsv").files) == 6


def test_nothing_about_evaluation_data_changes_what_is_learnt(dataset, workspace, corpus, tmp_path):
    """Other validation audio, labels, classes and corrections: the very same weights."""
    root = shutil.copytree(corpus, tmp_path / "other")
    for path in (root / "audio/validation").iterdir():
        write_tones(path, [(0, 9, "High")])
    table = root / "metadata/validation/validation.tsv"
    table.write_text(table.read_text().replace("Low", "Owl"))
    import_dataset(workspace, root, "other")
    other = open_dataset(workspace, "other")
    clip = "audio/validation/validation_00.wav", 0, 10
    append_edit(other, Edit("draw", *clip, [Mark("Low", 0, 9, True)]), "me")

    runs = [trained(each, tiny()) for each in (dataset, other)]
    students = [
        trained(d, tiny(pseudo_labels=r.name)) for d, r in zip((dataset, other), runs, strict=True)
    ]
    assert weights(runs[0]) == weights(runs[1])
    assert weights(students[0]) == weights(students[1])
    assert weights(trained(dataset, tiny(seed=1))) != weights(runs[0])
    assert all(x.kind == "truth" for x in runs[1].read_labels("truth"))
    assert runs[1].read("results")["classes"]["event_f1"]["Owl"] == 0
    assert runs[0].read("results")["truth"] != runs[1].read("results")["truth"]


def test_a_resumed_run_ends_with_the_same_weights(dataset, monkeypatch):
    def stop_halfway(stage, done, total):
        if (stage, done) == ("Training", 10):
            raise KeyboardInterrupt

    monkeypatch.setattr("core.training.loop.CHECKPOINT_SECONDS", 0)
    run, steps = prepare_run(dataset, tiny()), []
    with pytest.raises(KeyboardInterrupt):
        run_events(run, stop_halfway)
    run_events(run, lambda stage, done, total: stage == "Training" and steps.append(done))
    assert steps == [0, 20]
    assert weights(run) == weights(trained(dataset, tiny()))


def test_a_recording_that_vanishes_is_named_and_the_run_goes_on(workspace, corpus, tmp_path):
    root = shutil.copytree(corpus, tmp_path / "copy")
    import_dataset(workspace, root, "copy")
    (root / UNLABELLED).unlink()
    results = trained(open_dataset(workspace, "copy"), tiny()).read("results")
    assert results["skipped"] == [{"file": UNLABELLED, "reason": "the file is missing"}]


def test_corrections_alone_train_a_model_on_one_short_file(workspace, tmp_path):
    import_dataset(workspace, write_tones(tmp_path / "a.wav", seconds=3), "one")
    dataset = open_dataset(workspace, "one")
    marks = [Mark("Owl", 0, 3, False), Mark("Owl", 1, 2, True)]
    append_edit(dataset, Edit("finish", "a.wav", 0, 3, marks), "me")
    assert trained(dataset, tiny()).read("results")["validated"] == 0


def test_a_loss_that_turns_nan_stops_the_run(dataset):
    with pytest.raises(EarmarkError, match="NaN at step 10"):
        trained(dataset, tiny(learning_rate=1e30))


def test_a_recording_scores_the_same_alone_and_among_others(tmp_path):
    detector = Detector(tiny(), {"A": 1, "B": 1})
    features = [
        cached_features(write_tones(tmp_path / f"{n}.wav", seconds=n), detector.spectrum, tmp_path)
        for n in (2, 26, 10)
    ]
    together = [frames for frames, _ in detector.scores(features)]
    assert [len(scores) for scores in together] == [25, 325, 125]
    np.testing.assert_allclose(next(detector.scores(features[2:]))[0], together[2], atol=1e-3)


@pytest.mark.parametrize(
    ("settings", "cause"), [({"stpes": 1}, "no setting stpes"), ({"steps": "many"}, "steps=many")]
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(EarmarkError, match=cause):
        load_config("fast", settings)
