import shutil

import numpy as np
import pytest
import soundfile
import soxr
from helpers import RATE, TINY, earmark, events_of, options, write_tones

from core.datasets.checks import problems
from core.datasets.importing import import_dataset
from core.datasets.uploads import store_audio
from core.errors import EarmarkError
from core.labels.reading import read_table
from core.workspace.datasets import open_dataset
from core.workspace.layers import stacked_labels


def test_each_problem_is_found_and_no_other(workspace, corpus, tmp_path):
    root = shutil.copytree(corpus, tmp_path / "d")
    import_dataset(workspace, root, "d")
    assert not problems(open_dataset(workspace, "d"))
    own = root / "audio/train/unlabel_in_domain"
    scored = soundfile.read(root / "audio/validation/validation_00.wav")[0]
    soundfile.write(own / "copy.flac", soxr.resample(scored / 2, RATE, 22_050), 22_050)
    soundfile.write(own / "silent.wav", np.zeros(20 * RATE), RATE)
    soundfile.write(own / "sparse.wav", np.pad(scored[:999], (3 * RATE, 57 * RATE)), RATE)
    soundfile.write(own / "loud.wav", (30 * scored[: 5 * RATE]).clip(-1, 1), RATE)
    (tmp_path / "late.csv").write_text("file,start,end,label\nloud.wav,1,2000,Rare")
    import_dataset(workspace, root, "d", tmp_path / "late.csv")
    (own / "unlabel_in_domain_00.wav").unlink()
    found = {
        x["kind"]: " ".join([x["text"], *x["files"]])
        for x in earmark("check", "--data=d")["problems"]
    }
    for kind, words in {
        "unreadable": "domain_00.wav: the file is missing",
        "copies": "validation_00.wav = audio/train/unlabel_in_domain/copy.flac",
        "silent": "1 recording. audio/train/unlabel_in_domain/silent.wav",
        "clipped": "loud.wav",
        "overhang": "Rare until 2000 s",
        "few": "Rare (1)",
    }.items():
        assert words in found.pop(kind)
    assert not found


def write_bat(path, onset, seed):
    rate, time = 192_000, np.arange(3 * 192_000) / 192_000
    calls = np.sin(2 * np.pi * 45_000 * time) * (onset <= time) * (time < onset + 0.3)
    path.parent.mkdir(exist_ok=True)
    noise = np.random.default_rng(seed).standard_normal(len(time))
    soundfile.write(path, 0.1 * calls + 0.003 * noise, rate)


def test_ultrasound_is_noticed_and_with_expansion_teacher_and_student_hear_it(
    workspace, models, tmp_path
):
    onsets = np.random.default_rng(0).uniform(0.2, 2.4, 9).round(2)
    for index, onset in enumerate(onsets):
        write_bat(tmp_path / ("bats" if index else "new") / f"{index}.wav", onset, index)
    rows = [f"{index}.wav,{onsets[index]},{onsets[index] + 0.3},Bat" for index in (1, 2, 3)]
    (tmp_path / "some.csv").write_text("\n".join(rows))
    report = import_dataset(workspace, tmp_path / "bats", "bats", tmp_path / "some.csv", "partial")
    assert "time expansion of 8" in report.notes[-1]
    earmark("expand", 8, "--data=bats")
    assert "band" not in [each.kind for each in problems(open_dataset(workspace, "bats"))]
    teacher = earmark("teach", "--data=bats")["run"]
    found = stacked_labels(open_dataset(workspace, "bats"), teacher, "8.wav")
    assert events_of(found) == [pytest.approx((onsets[8], onsets[8] + 0.3, "Bat"), abs=0.03)]
    settings = TINY | {"steps": 150, "learning_rate": 0.02, "teacher_decay": 0.9}
    student = earmark("train", "events", "--data=bats", *options(settings))["run"]
    earmark("predict", student, tmp_path / "new", "--out", tmp_path / "found.selections.txt")
    found = read_table(tmp_path / "found.selections.txt").labels
    assert found[0].high == 8 * 8000
    assert events_of(found) == [pytest.approx((onsets[0], onsets[0] + 0.3, "Bat"), abs=0.05)]


def test_ordinary_sound_at_a_high_rate_needs_no_expansion(workspace, tmp_path):
    write_tones(tmp_path / "a.wav", [(1, 2, "High")], rate=96_000)
    assert not any(
        "expansion" in x for x in import_dataset(workspace, tmp_path / "a.wav", "d").notes
    )


def test_uploads_stay_in_their_folder_and_overwrite_nothing(workspace, dataset):
    files = [("../../a.wav", b"1"), ("a.wav", b"2"), ("a.wav", b"1"), ("site\\a.wav", b"3")]
    folder = store_audio(workspace, "../x", files)
    assert folder.parent == workspace.uploads
    kept = {x.relative_to(folder).as_posix(): x.read_bytes() for x in folder.rglob("*.wav")}
    assert kept == {"a.wav": b"1", "a (2).wav": b"2", "site/a.wav": b"3"}
    with pytest.raises(EarmarkError, match="choose another name"):
        store_audio(workspace, dataset.name, files)
