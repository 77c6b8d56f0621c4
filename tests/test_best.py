"""What the `best` preset adds, and the time budget."""

import math

import numpy as np
import onnxruntime
import pytest
import soundfile
from helpers import TINY, events_of, finished, weights, write_tones
from homes import SMALL
from torch import tensor

from core.audio.cache import cached_features
from core.errors import EarmarkError
from core.jobs import budget
from core.labels.table import by_timeline
from core.models.pretrained import LEVEL
from core.recipes.config import load_config, preset_names
from core.recipes.detector import load_detector
from core.recipes.events import run_events
from core.recipes.material import schedule_for
from core.recipes.pace.cost import Cost
from core.recipes.portable import export_model
from core.recipes.prepare import prepare_run
from core.recipes.student import new_detector
from core.recipes.study.grid import grid_configs
from core.teachers.yamnet import interpreter
from core.training.objective import near_edges
from core.workspace.corrections import Edit, Mark, append_edit

UNLABELLED = "audio/train/unlabel_in_domain/unlabel_in_domain_00.wav"


def test_frames_within_two_of_an_edge_count_more():
    targets = tensor([0] * 4 + [1] * 7 + [math.nan] * 4).view(1, -1, 1)
    assert near_edges(targets).flatten().tolist() == [0] * 2 + [1] * 5 + [0] * 2 + [1] * 5 + [0]


def test_the_rate_starts_anew_in_each_round():
    schedule = schedule_for(load_config("fast", {"steps": 301}), rounds=3)
    assert [schedule.end_of(n) for n in (1, 2, 3)] == [100, 200, 301]
    assert schedule.rate(15) == schedule.rate(115) == pytest.approx(4e-3, rel=0.01)
    assert max(map(schedule.rate, (0, 99, 100, 300))) < 2e-5


def test_the_lower_half_of_yamnet_hears_what_yamnet_does(models):
    rng, time = np.random.default_rng(0), np.arange(15_600) / 16_000
    samples = 0.01 * rng.standard_normal(len(time)) + 0.1 * np.sin(6000 * time**2) * (time > 0.3)
    detector = new_detector(load_config("best", {"device": "cpu"}), {"A": 1})
    power = tensor(next(detector.spectrum.stream([np.float32(samples[120:])])))[None, :96]
    network, source, _ = interpreter()

    def heard(samples, name):
        network.set_tensor(source, np.float32(samples))
        network.invoke()
        index = next(x["index"] for x in network.get_tensor_details() if x["name"].startswith(name))
        return network.get_tensor(index).astype(float)

    magnitudes = np.exp(heard(samples, "log_mel_spectrogram"))
    gain = LEVEL / np.sqrt(np.mean(magnitudes**2))
    steps = heard(gain * samples, "tower0/network/layer15/conv/Relu6")
    expected = np.sqrt((steps[0] + 128).mean(axis=1)).T
    its_own = tensor(heard(gain * samples, "log_mel_spectrogram")).float()[None, None]
    for found, least in (
        (detector.pretrained.embed(its_own), 0.99),
        (detector.pretrained(power), 0.9),
    ):
        assert np.corrcoef(found.ravel(), expected.ravel())[0, 1] > least


def test_best_teaches_itself_under_the_corrections_and_resumes_and_exports(
    dataset, models, monkeypatch, tmp_path
):
    append_edit(dataset, Edit("reject", UNLABELLED, 0, 10, [Mark("Low", 0, 10, False)]), "me")
    brief = {
        "steps": 120,
        "rounds": 2,
        "batch_size": 4,
        "learning_rate": 0.03,
        "teacher_decay": 0.7,
    }
    config = load_config("best", TINY | brief | {"clip_seconds": 5})
    whole = finished(prepare_run(dataset, config))
    taught = by_timeline(whole.read_labels("round2"))
    assert not any("validation" in path for path in taught)
    assert "Low" not in [x[2] for x in events_of(taught[UNLABELLED])]
    assert "Low" in [x[2] for x in events_of(taught[UNLABELLED.replace("00", "01")])]

    def stop(stage, done, total):
        if (stage, done) == ("Training", 80):
            raise KeyboardInterrupt

    monkeypatch.setattr("core.training.loop.CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        run_events(run := prepare_run(dataset, config), stop)
    assert weights(finished(run)) == weights(whole)

    monkeypatch.delenv("EARMARK_MODELS")  # the run holds all that it needs
    export_model(run, tmp_path / "m.onnx")
    audio, detector = write_tones(tmp_path / "a.wav", [(1, 2, "Low")], 47.7), load_detector(run)
    expected, _ = next(detector.scores([cached_features(audio, detector.spectrum, tmp_path)]))
    waveform = {"waveform": soundfile.read(audio, dtype="float32")[0]}
    (scores,) = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, waveform)
    np.testing.assert_allclose(scores, expected, atol=0.002)
    assert "YAMNet" in (tmp_path / "m.card.md").read_text("utf-8")


def test_every_preset_can_run_the_study():
    assert [len(grid_configs(name, {}, 1)) for name in preset_names()] == [8, 8, 8]


def test_a_cost_by_hand():
    cost = Cost(fixed=10, round=5, step=0.5, capped=[(1, 20)])
    assert cost.seconds(100, 2) == 10 + 2 * 5 + 50 + 20
    assert [cost.steps_in(seconds, 2) for seconds in (19, 35, 90)] == [0, 10, 100]
    assert Cost(10, 5, 0.5, by_round=True).steps_in(120, 2) == 100


@pytest.mark.parametrize(
    ("minutes", "preset", "plan"),
    [
        (20, None, ("best", 3)),
        (7, None, ("best", 2)),
        (3, None, ("fast", 1)),
        (3, "best", ("best", 1)),
    ],
)
def test_the_minutes_choose_the_preset_and_the_rounds(monkeypatch, minutes, preset, plan):
    def measured(recipe, dataset, preset, settings):
        return load_config(preset), Cost(20, 20, 0.25 if preset == "best" else 0.1)

    monkeypatch.setattr(budget, "measured", measured)
    monkeypatch.setattr(budget, "has_yamnet", lambda: True)
    chosen = budget.within(minutes, "events", None, preset, {})
    assert (chosen.preset, chosen.settings["rounds"]) == plan
    assert chosen.seconds == pytest.approx(60 * minutes, abs=1)
    with pytest.raises(EarmarkError, match=r"in 0\.5 min; give it 1 min or more"):
        budget.within(0.5, "events", None, preset, {})


def test_activities_have_an_estimate_that_leaves_no_run_behind(home, models, workspace):
    plan = budget.estimate("activity", home, "best", SMALL | {"steps": 100_000})
    assert 500 < plan.seconds < 500_000  # five models, at 1 ms to 1 s a step
    assert not workspace.runs_folder.exists()
