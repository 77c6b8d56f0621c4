"""Times importing, checking, converting and predicting on audio of its own, and compares ONNX with
PyTorch. RUN is the folder of a finished detector."""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import onnxruntime
import soundfile
import soxr
from commands import EARMARK, earmark, fresh_workspace

from core.audio.cache import cached_features
from core.recipes.detector import load_detector
from core.workspace.runs import Run

FILES = 10_000


def predicted(run: Path, audio: Path, seconds: float) -> dict[str, int]:
    start, out = time.perf_counter(), audio.with_suffix(".tsv")
    process = subprocess.Popen(
        [EARMARK, "predict", run, audio, "--out", out], stdout=subprocess.PIPE
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    speed = round(seconds / (time.perf_counter() - start))
    return {"times_real_time": speed, "peak_mb": usage.ru_maxrss // 1024}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("clips", type=Path, help="A folder of 360 or more clips of 10 s at 16 kHz.")
    options = parser.parse_args()
    clips, result = sorted(options.clips.rglob("*.wav"))[:360], {}
    with fresh_workspace() as scratch:
        second = soundfile.read(clips[0], 16_000)[0]
        for index in range(FILES):
            (folder := scratch / "short" / f"site{index % 20}").mkdir(parents=True, exist_ok=True)
            soundfile.write(folder / f"{index}.wav", second, 16_000)
        rows = (f"{index % FILES}.wav,0.1,0.5,class {index % 7}" for index in range(10 * FILES))
        (scratch / "labels.csv").write_text("\n".join(rows))
        for name, arguments in {
            "import": ["import", scratch / "short", "--name=a"],
            "import_labelled": [
                "import",
                scratch / "short",
                "--name=b",
                "--labels",
                scratch / "labels.csv",
            ],
            "check": ["check", "--data=a"],
            "convert": ["convert", scratch / "labels.csv", scratch / "all.selections.txt"],
            "export_model": ["export-model", options.run, "--out", scratch / "model.onnx"],
        }.items():
            result[f"{name}_s"] = earmark(*arguments)["wall_s"]
        result["short_files"] = predicted(options.run, scratch / "short", FILES)
        for name, hours, rate in [
            ("hour", 1, 16_000),
            ("ten_hours", 10, 16_000),
            ("hour_48k", 1, 48_000),
        ]:
            with soundfile.SoundFile(audio := scratch / f"{name}.wav", "w", rate, 1) as file:
                for clip in clips * hours:
                    file.write(soxr.resample(soundfile.read(clip)[0], 16_000, rate))
            result[name] = predicted(options.run, audio, 3600 * hours)
        detector = load_detector(Run(options.run))
        exact, _ = next(
            detector.scores([cached_features(scratch / "hour.wav", detector.spectrum, scratch)])
        )
        waveform = soundfile.read(scratch / "hour.wav", dtype="float32")[0]
        (scores,) = onnxruntime.InferenceSession(scratch / "model.onnx").run(
            None, {"waveform": waveform}
        )
        result["onnx_largest_difference"] = float(np.abs(scores - exact).max())
    print(json.dumps(result))
