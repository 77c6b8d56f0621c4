import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from helpers import TINY, command, earmark, options, tiny, trained, weights, write_tones

from core.datasets.importing import import_dataset
from core.errors import EarmarkError
from core.jobs import queue
from core.recipes.config import tagger_config
from core.recipes.prepare import prepare_run
from core.teachers import weights as pretrained
from core.workspace.corrections import Edit, Mark, append_edit
from core.workspace.datasets import open_dataset
from core.workspace.history import open_run

UNLABELLED = "audio/train/unlabel_in_domain/unlabel_in_domain_{:02d}.wav"


def tags(labels, index):
    return sorted(x.name for x in labels if x.timeline == UNLABELLED.format(index) and x.present)


@pytest.mark.parametrize("model", ["yamnet", "resnet18"])
def test_a_tagger_learns_and_its_corrected_tags_reach_the_student(dataset, models, model):
    settings = {"model": model, "steps": 60, "batch_size": 8, "mix_chance": 0}
    tagger = trained(dataset, tagger_config("fast", settings))
    assert tagger.read("results")["metrics"]["tag_map"] > 0.9
    guesses = tagger.read_labels("pseudo_labels")
    assert all(x.is_tag and "unlabel" in x.timeline for x in guesses)
    assert [tags(guesses, index) for index in (0, 2)] == [["High", "Low"], ["Low"]]

    for index, present in ((0, False), (2, True)):
        mark = Mark("High", 0, 10, present, is_tag=True)
        append_edit(dataset, Edit("draw", UNLABELLED.format(index), 0, 10, [mark]), "me")
    targets = prepare_run(dataset, tiny(pseudo_labels=tagger.name)).read_labels("targets")
    assert [tags(targets, index) for index in (0, 2)] == [["Low"], ["High", "Low"]]


def test_one_command_trains_the_tagger_and_then_its_student(dataset, workspace, models, corpus):
    result = earmark(
        "train", "events", "--data=tones", *options(TINY | {"pseudo_labels": "YAMNet"})
    )
    student = open_run(workspace, result["run"])
    assert student.read("manifest")["teacher"] == "run-1"
    assert weights(student) == weights(trained(dataset, tiny(pseudo_labels="run-1")))
    refused = command("predict", "run-1", corpus, "--out", workspace.folder / "found.tsv")
    assert "run-1 has no model to run" in refused.stderr


def test_a_tagger_learns_nothing_from_validation_audio(
    dataset, workspace, corpus, models, tmp_path
):
    root = shutil.copytree(corpus, tmp_path / "other")
    for path in (root / "audio/validation").iterdir():
        write_tones(path, [(0, 9, "High")])
    import_dataset(workspace, root, "other")
    runs = [trained(x, tagger_config()) for x in (dataset, open_dataset(workspace, "other"))]
    assert weights(runs[0]) == weights(runs[1])


def test_a_failed_tagger_fails_its_student_and_resumes_with_it(
    dataset, models, tmp_path, monkeypatch
):
    (tmp_path / "yamnet.tflite").write_text("not a model")
    with monkeypatch.context() as patch:
        patch.setenv("EARMARK_MODELS", str(tmp_path))
        failed = command(
            "train", "events", "--data=tones", *options(TINY | {"pseudo_labels": "yamnet"})
        )
    assert "Its tagger, run-1, has not finished" in failed.stderr
    assert "yamnet.tflite" in failed.stderr
    earmark("jobs", "resume", "run-2")
    assert queue.wait(open_run(dataset.workspace, "run-2")).state == "done"


def test_a_download_is_checked_and_kept(tmp_path, monkeypatch):
    (tmp_path / "model").write_bytes(b"weights")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.delenv("EARMARK_MODELS", raising=False)
    monkeypatch.setattr(pretrained, "YAMNET_URL", f"http://127.0.0.1:{server.server_port}/model")
    with pytest.raises(EarmarkError, match="EARMARK_MODELS"):
        pretrained.yamnet_file()
    monkeypatch.setattr(pretrained, "YAMNET_SHA256", hashlib.sha256(b"weights").hexdigest())
    pretrained.yamnet_file()
    server.shutdown()
    assert pretrained.yamnet_file().read_bytes() == b"weights"
