import json
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import onnxruntime
import pytest
import soundfile
from helpers import REPOSITORY, earmark, tiny, trained, write_tones

from core.audio.cache import cached_features
from core.datasets.importing import import_dataset
from core.datasets.projects import export_project
from core.errors import EarmarkError
from core.labels.reading import read_table
from core.recipes.detector import load_detector
from core.recipes.portable import export_model
from core.recipes.predicting import predict
from core.workspace.classes import rename_class
from core.workspace.corrections import Edit, Mark, append_edit
from core.workspace.datasets import all_datasets, open_dataset
from core.workspace.history import dataset_runs
from core.workspace.layers import stacked_labels
from core.workspace.log import entries
from core.workspace.store import Workspace

FIRST = "audio/train/unlabel_in_domain/unlabel_in_domain_00.wav"
PUBLISHED = {"model": "fp-crnn", "blocks": "gated", "magnitude": True, "noise_floor": False}


@pytest.mark.parametrize("settings", [{}, PUBLISHED], ids=["fast", "published"])
def test_onnx_gives_torchs_scores_at_any_length(dataset, tmp_path, settings):
    run = trained(dataset, tiny(learning_rate=0.02, teacher_decay=0.5, **settings))
    export_model(run, tmp_path / "m.onnx")
    session, detector = onnxruntime.InferenceSession(tmp_path / "m.onnx"), load_detector(run)
    for seconds in (0.03, 3.3, 10, 10.01, 15, 47.77):
        audio = write_tones(tmp_path / f"{seconds}.wav", [(1, 2, "Low"), (9, 12, "High")], seconds)
        expected, _ = next(detector.scores([cached_features(audio, detector.spectrum, tmp_path)]))
        (scores,) = session.run(None, {"waveform": soundfile.read(audio, dtype="float32")[0]})
        np.testing.assert_allclose(scores, expected, atol=0.001)
    assert np.ptp(expected) > 0.02


def test_the_example_in_the_docs_runs_without_earmark(dataset, tmp_path):
    run = trained(dataset, tiny(steps=200, learning_rate=0.02, teacher_decay=0.9))
    assert earmark("export-model", run.name, "--out", tmp_path / "model.onnx")["classes"] == [
        "High",
        "Low",
    ]
    write_tones(tmp_path / "recording.wav", [(21, 23, "Low")], seconds=30, rate=44_100)
    (code,) = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/using.md").read_text(), re.S)
    assert len(code.splitlines()) <= 10
    code = f"import sys; sys.modules['core'] = sys.modules['torch'] = None\n{code}"
    name, *times = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split()
    assert (name, *map(float, times)) == pytest.approx((b"Low", 21, 23), abs=0.3)
    card = (tmp_path / "model.card.md").read_text("utf-8")
    assert "| 1 | Low |" in card and "Event F1" in card
    assert str(tmp_path.parent).encode() not in (tmp_path / "model.onnx").read_bytes()
    metadata = onnxruntime.InferenceSession(tmp_path / "model.onnx").get_modelmeta()
    assert json.loads(metadata.custom_metadata_map["peak_threshold"]) == 0.7


def test_a_stopped_prediction_goes_on_and_ends_the_same(dataset, corpus, tmp_path):
    run = trained(dataset, tiny(threshold=0.05, peak_threshold=0.05))
    audio, out = (
        shutil.copytree(corpus / "audio/validation", tmp_path / "new"),
        tmp_path / "o/f.tsv",
    )

    def stop(stage, done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        predict(run, [audio], out, stop)
    with next(out.parent.glob(".*/journal.jsonl")).open("a") as journal:
        journal.write('["half a li')
    write_tones(audio / "validation_00.wav", seconds=3)
    assert "after the 3 files" in predict(run, [audio], out)["notes"][0]
    predict(run, [audio], tmp_path / "whole.tsv")
    resumed, whole = (read_table(x).labels for x in (out, tmp_path / "whole.tsv"))
    assert [x[:4] for x in resumed] == [x[:4] for x in whole] != []
    assert list(out.parent.iterdir()) == [out]


def test_a_project_comes_back_whole_also_beside_itself(dataset, workspace, tmp_path):
    teacher = trained(dataset, tiny(threshold=0.05, peak_threshold=0.05))
    for onset in (1, 3):
        edit = Edit("draw", FIRST, 0, 10, [Mark("Low", onset, onset + 1, True)], author="Å")
        append_edit(dataset, edit, "")
    append_edit(dataset, Edit("undo", FIRST, 0, 10, undoes=edit.uid), "me")
    trained(dataset, tiny(pseudo_labels=teacher.name))
    rename_class(dataset, "Low", "Hum")
    earmark("export-project", "--data=tones", "--out", tmp_path / "p.zip")

    def history(each):
        keys = "action", "author", "made", "marks", "undone"
        return [[entry[key] for key in keys] for entry in entries(each, 0, 99, None)]

    for target, names in [(Workspace(tmp_path / "other"), [2, 1]), (workspace, [4, 3])]:
        assert import_dataset(target, tmp_path / "p.zip", "back").recordings == 36
        back = open_dataset(target, "back")
        student, first = dataset_runs(back)
        assert [student.name, first.name] == [f"run-{number}" for number in names]
        assert (
            student.read("manifest")["teacher"]
            == student.read("config")["pseudo_labels"]
            == first.name
        )
        assert (back.recordings(), back.classes()) == (dataset.recordings(), ["High", "Hum"])
        assert stacked_labels(back, first.name) == stacked_labels(dataset, teacher.name)
        assert history(back) == history(dataset)
        assert back.files.at(FIRST).read_bytes() == dataset.files.at(FIRST).read_bytes()
    assert trained(back, tiny(pseudo_labels=student.name)).name == "run-5"
    with pytest.raises(EarmarkError, match="already"):
        import_dataset(workspace, tmp_path / "p.zip", "back")


def test_a_project_without_audio_finds_it_again_and_a_bad_one_adds_nothing(workspace, tmp_path):
    write_tones(tmp_path / "here/a.wav")
    import_dataset(workspace, tmp_path / "here", "d")
    export_project(open_dataset(workspace, "d"), tmp_path / "p.zip", audio=False)
    assert zipfile.ZipFile(tmp_path / "p.zip").namelist() == ["earmark.sqlite"]
    other, moved = Workspace(tmp_path / "other"), (tmp_path / "here").rename(tmp_path / "there")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "p.zip").read_bytes()[:-30])
    with pytest.raises(EarmarkError, match="cannot be unpacked"):
        import_dataset(other, tmp_path / "cut.zip", "d")
    assert not all_datasets(other)
    assert "without its audio" in import_dataset(other, tmp_path / "p.zip", "d").notes[0]
    import_dataset(other, moved, "d")
    assert open_dataset(other, "d").root == moved
