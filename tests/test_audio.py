import csv

import av
import numpy as np
import pytest
import soundfile
from helpers import write_tones
from hypothesis import given
from hypothesis import strategies as st

from core.audio.cache import cached_features
from core.audio.decode import AudioError, excerpts, probe, stream
from core.audio.features import MelSpectrum, hertz_to_mel
from core.labels.activities import wall_time
from core.labels.clock import stamp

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


def test_each_sample_is_read_whole(shared):
    with (shared / "samples/audio/expected.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            path, seconds = shared / "samples/audio" / row["file"], float(row["seconds"])
            expected = seconds, int(row["rate"]), int(row["channels"])
            assert probe(path) == pytest.approx(expected, abs=0.002), path
            samples = np.concatenate(list(stream(path, 16_000)))
            assert len(samples) / 16_000 == pytest.approx(seconds, abs=0.002)
            assert samples.std() > 0.001


def with_click(seconds=20, rate=44_100):
    """Loud and quiet by turns, so that a bit rate says little about the length."""
    loudness = np.repeat(np.resize([0.02, 0.02, 1e-5, 1e-5, 1e-5], seconds), rate)
    samples = (loudness * np.random.default_rng(0).standard_normal(seconds * rate)).astype("f")
    samples[18 * rate] = 0.9
    return samples


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [("a.M4A", "aac", {}), ("é:a.aac", "aac", {}), ("a.mp3", "mp3", {"write_xing": "0"})],
)
def test_compressed_audio_is_whole_and_in_the_same_place_when_sought(
    tmp_path, name, codec, options
):
    with av.open(f"file:{tmp_path / name}", "w", container_options=options) as file:
        track = file.add_stream(codec, 44_100, layout="mono")
        frame = av.AudioFrame.from_ndarray(with_click()[None], "flt", "mono")
        frame.sample_rate = 44_100
        file.mux([*track.encode(frame), *track.encode(None)])
    whole = np.concatenate(list(stream(tmp_path / name, 44_100)))
    (part,) = excerpts(tmp_path / name, [(17 * 44_100, 19 * 44_100)], 44_100)
    assert probe(tmp_path / name).seconds == pytest.approx(len(whole) / 44_100, abs=0.02)
    assert len(whole) / 44_100 == pytest.approx(20, abs=0.08)
    assert np.abs(whole).argmax() / 44_100 == pytest.approx(18, abs=0.03)
    assert np.abs(part).argmax() + 17 * 44_100 == pytest.approx(np.abs(whole).argmax(), abs=3)


@pytest.mark.parametrize("claimed", [0, 3200, 0xFFFFFFFF])
def test_a_header_that_was_never_finished_gives_all_the_audio(tmp_path, claimed):
    path = write_tones(tmp_path / "a.wav", [(2, 3, "Low")], seconds=3)
    whole, content = soundfile.read(path)[0], bytearray(path.read_bytes())
    content[40:44] = claimed.to_bytes(4, "little")
    path.write_bytes(content)
    np.testing.assert_allclose(np.concatenate(list(stream(path, 16_000))), whole)
    np.testing.assert_allclose(
        next(excerpts(path, [(33_000, 34_000)], 16_000)), whole[33_000:34_000]
    )


def test_a_tag_after_the_samples_is_not_taken_for_audio(tmp_path):
    path = write_tones(tmp_path / "a.wav", seconds=1)
    path.write_bytes(path.read_bytes() + b"guan" + (4000).to_bytes(4, "little") + b"x" * 4000)
    assert probe(path).seconds == 1


def test_a_playlist_under_the_name_of_audio_opens_nothing_else(tmp_path):
    write_tones(tmp_path / "other.wav")
    (tmp_path / "a.m4a").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(AudioError, match="cannot be read as audio"):
        probe(tmp_path / "a.m4a")


@pytest.mark.parametrize(
    "name",
    ["20200410_165444.WAV", "5E90A4D4.WAV", "20200410_165444T.WAV", "SM_0+1_20200410$165444.wav"],
)
def test_recorders_names_give_the_time(name):
    assert str(wall_time(stamp(f"site/{name}"))) == "2020-04-10 16:54:44"
