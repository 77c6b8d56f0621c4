"""The three teachers of activities, and the training of our own."""

import numpy as np
import pytest
import soundfile
from helpers import earmark, options
from homes import ACTIVITIES, RATE, carried_out, imported, sound, teacher, write_home

from core.audio.cache import cached_features
from core.datasets.importing import import_dataset
from core.errors import EarmarkError
from core.recipes.activity.tagged import prepare_any_tagger
from core.teachers.hub import HubTeacher
from core.teachers.teacher import Hearing
from core.teachers.yamnet import Yamnet
from core.workspace.datasets import open_dataset

TAGGER = {
    "steps": 60,
    "batch_size": 8,
    "channels": "8,8",
    "width": 16,
    "bands": 16,
    "device": "cpu",
}
TAGGER |= {"learning_rate": 0.01, "normalise": False, "gain": 0.1}


@pytest.fixture
def mono(workspace, tmp_path):
    return imported(workspace, write_home(tmp_path / "mono", ["hall"], 1, days=3), "mono")


def write_examples(name_of, count=8):
    for seed, (activity, index) in enumerate(np.ndindex(len(ACTIVITIES), count)):
        (path := name_of(ACTIVITIES[activity], index)).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, sound(ACTIVITIES[activity], 1 + index / 2, 1, seed), RATE)


def test_scores_and_embeddings_are_the_mean_over_channels_and_computed_once(
    models, tmp_path, monkeypatch
):
    samples = np.c_[sound("music", 2.5, 1), sound("cooking", 2.5, 1)].astype(np.float32)
    soundfile.write(tmp_path / "a.wav", samples, RATE, "FLOAT")
    rows = cached_features(tmp_path / "a.wav", Hearing(Yamnet()), tmp_path).read(0, 3)
    assert rows.shape == (3, 521 + 1024)
    np.testing.assert_allclose(rows[0], Yamnet().hear(samples[:RATE].T.copy()).mean(0), rtol=0.002)
    monkeypatch.setattr(Yamnet, "hear", None)
    assert cached_features(tmp_path / "a.wav", Hearing(Yamnet()), tmp_path).frames == 3


@pytest.mark.filterwarnings("ignore:At least one mel filter")
def test_a_hugging_face_model_teaches(mono, tmp_path):
    import torch
    from transformers import ASTConfig, ASTFeatureExtractor, ASTForAudioClassification

    torch.manual_seed(0)
    sizes = {"num_mel_bins": 32, "max_length": 64}
    layers = {
        "hidden_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 16,
    }
    ASTForAudioClassification(ASTConfig(num_labels=7, **sizes, **layers)).save_pretrained(
        tmp_path / "ast"
    )
    ASTFeatureExtractor(**sizes).save_pretrained(tmp_path / "ast")
    assert HubTeacher(str(tmp_path / "ast"), "cpu").sizes == (7, 16)
    metrics = teacher(mono, pseudo_labels=str(tmp_path / "ast")).read("results")["metrics"]
    assert min(metrics.values()) > 0.9
    with pytest.raises(EarmarkError, match="cannot be loaded as an audio classifier"):
        teacher(mono, pseudo_labels=str(mono.root))
    with pytest.raises(EarmarkError, match="There is no teacher ast"):
        teacher(mono, pseudo_labels="ast")


def test_our_tagger_learns_from_a_folder_per_class_and_teaches(mono, workspace, tmp_path):
    write_examples(lambda name, index: tmp_path / "tags" / name / f"{index}.wav")
    import_dataset(workspace, tmp_path / "tags", "tags")
    result = earmark("train", "tagger", "--data=tags", *options(TAGGER))
    assert result["metrics"]["tag_map"] > 0.9 and "4 recordings" in result["notes"][1]
    assert teacher(mono, pseudo_labels=result["run"]).read("results")["metrics"]["f1_10s"] > 0.9


def test_our_tagger_learns_from_audiosets_files(workspace, tmp_path):
    root = tmp_path / "audioset"
    write_examples(
        lambda name, index: root / f"audio/{'Y' * (index % 2)}{name[:5]}_-_00{index}_30.000.flac"
    )
    names = "".join(
        f'{k},/m/{name},"{name}, loud"\n' for k, name in enumerate([*ACTIVITIES, "any"])
    )
    (root / "class_labels_indices.csv").write_text(f"index,mid,display_name\n{names}")
    for table, indices in {"balanced_train": range(6), "eval": range(6, 9)}.items():
        rows = [
            f'{name[:5]}_-_00{index}, 30.000, 40.000, "/m/{name}{",/m/any" * (name != "absence")}"'
            for name in ACTIVITIES
            for index in indices
        ]
        (root / f"{table}_segments.csv").write_text(
            "\n".join(["# a", "# b", "# YTID, start", *rows])
        )
    report = import_dataset(workspace, root, "audioset")
    assert (report.layout, report.labels) == ("AudioSet", 40)
    assert "Audio was found for 24 of 27 segments." in report.notes
    run = carried_out(prepare_any_tagger(open_dataset(workspace, "audioset"), "fast", TAGGER))
    results = run.read("results")
    assert results["validated"] == 6 and not run.read_labels("pseudo_labels")
    assert results["classes"]["tag_map"] == {f"{name}, loud": 1 for name in [*ACTIVITIES, "any"]}
