import hashlib
import json

import pytest
from helpers import TINY, command, earmark, options

from core.labels.reading import read_table


def fingerprint(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [(path, hashlib.sha256(path.read_bytes()).digest()) for path in files]


def test_the_loop_by_commands_which_never_touches_the_audio(corpus, tmp_path):
    before, out = fingerprint(corpus), tmp_path / "found.tsv"
    imported = earmark("import", corpus, "--name", "tones")
    assert [imported[key] for key in ("recordings", "seconds", "labels")] == [36, 360, 40]
    assert imported["skipped"] == []

    settings = TINY | {"steps": 150, "learning_rate": 0.02, "teacher_decay": 0.9}
    trained = earmark("train", "events", "--data", "tones", "--seed", 3, *options(settings))
    predicted = earmark("predict", trained["run"], corpus / "audio/validation", "--out", out)
    assert (predicted["events"], predicted["seconds"]) == (len(read_table(out).labels), 60)
    scores = earmark("score", corpus / "metadata/validation/validation.tsv", out)
    assert scores["event_f1"] == trained["metrics"]["event_f1"] > 0.9

    exported = earmark("export", "--data", "tones", "--out", tmp_path / "labels.csv")
    assert exported["events"] == len(read_table(tmp_path / "labels.csv").labels) > 30
    (job,) = earmark("jobs")["jobs"]
    assert (job["run"], job["step"], job["state"]) == (trained["run"], 150, "done")
    assert fingerprint(corpus) == before


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("import nowhere --name x", "nowhere"),
        ("import . --name x", "no audio files"),
        ("train events --data nothing", "nothing"),
        ("train events --data tones --set pseudo_labels=run-9", "run-9"),
        ("train events --data tones --set steps", "KEY=VALUE"),
        ("train events --data tones --preset slow", "slow"),
        ("train events --data tones --set strategy=mixup", "strategy=mixup"),
        ("train tagger --data tones --set model=crnn", "model=crnn"),
        ("study domain-gap --data tones --seeds 0", "seeds"),
        ("study domain-gap --data tones --out table.docx", "table.docx"),
        ("score missing.tsv other.tsv", "missing.tsv"),
        ("export --data tones --out precious.wav", "precious.wav"),
        ("train events", "--data"),
        ("jobs cancel run-9", "run-9"),
    ],
)
def test_a_failure_is_one_sentence(dataset, tmp_path, monkeypatch, arguments, named):
    monkeypatch.chdir(tmp_path)
    result = command(*arguments.split(), "--json")
    assert result.returncode == 1
    (sentence,) = result.stderr.splitlines()
    assert named in sentence
    assert json.loads(result.stdout) == {"error": sentence}
