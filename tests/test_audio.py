import csv

import numpy as np
import pytest
import soundfile
from helpers import write_tones
from hypothesis import given
from hypothesis import strategies as st

from core.audio.cache import cached_features
from core.audio.decode import AudioError, probe, stream
from core.audio.features import MelSpectrum, hertz_to_mel

SPECTRUM = MelSpectrum(16_000, 1024, 320, 64)


def test_the_mel_scale_is_slaneys():
    assert hertz_to_mel(np.array([200, 1000, 6400])) == pytest.approx([3, 15, 42])


@given(st.integers(1, 5000), st.lists(st.integers(0, 5000), max_size=4))
def test_features_do_not_depend_on_how_the_audio_is_cut_into_blocks(length, cuts):
    samples = np.random.default_rng(0).standard_normal(length).astype("float32")
    whole = np.concatenate(list(SPECTRUM.stream([samples])))
    pieces = np.concatenate(list(SPECTRUM.stream(np.split(samples, sorted(cuts)))))
    assert whole.shape == (-(-length // 320), 64)
    np.testing.assert_allclose(pieces, whole, rtol=1e-4)


def test_a_tone_is_at_its_time_and_pitch_after_a_minute_of_resampling(tmp_path):
    audio = write_tones(tmp_path / "a.wav", [(60, 61, "High")], seconds=62, rate=44_100)
    power = cached_features(audio, SPECTRUM, tmp_path).read(0, 3100)
    band = power[3025].argmax()
    assert SPECTRUM.edges[band] < 3000 < SPECTRUM.edges[band + 2]
    assert np.flatnonzero(power[:, band] > power[3025, band] / 2)[[0, -1]].tolist() == [3000, 3049]


def test_features_are_computed_once_until_the_audio_changes(tmp_path, monkeypatch):
    audio = write_tones(tmp_path / "a.wav", seconds=1)
    first = cached_features(audio, SPECTRUM, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("core.audio.cache.stream", None)
        assert cached_features(audio, SPECTRUM, tmp_path).path == first.path
    write_tones(audio, seconds=2)
    assert cached_features(audio, SPECTRUM, tmp_path).frames == 100


def test_samples_that_are_not_numbers_do_not_reach_the_features(tmp_path):
    soundfile.write(tmp_path / "a.wav", [0.1, np.nan, np.inf] * 999, 16_000, subtype="FLOAT")
    assert np.isfinite(cached_features(tmp_path / "a.wav", SPECTRUM, tmp_path).read(0, 9)).all()


def test_each_sample_is_read_whole_or_refused_by_name(shared):
    refused = []
    with (shared / "samples/audio/expected.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            path, seconds = shared / "samples/audio" / row["file"], float(row["seconds"])
            try:
                assert probe(path).seconds == pytest.approx(seconds, abs=0.01)
            except AudioError:
                refused.append(path.name)
                continue
            assert sum(map(len, stream(path, 16_000))) / 16_000 == pytest.approx(seconds, abs=0.01)
    assert refused == ["phone_memo.m4a", "adts_48k.aac", "recorder_unfinalised.wav"]
