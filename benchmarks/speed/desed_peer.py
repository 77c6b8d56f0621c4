"""Seconds for a step of DESED_task's 2023 baseline: its own network, features and training step.

    python benchmarks/speed/desed_peer.py CHECKOUT THREADS STEPS

It needs torchaudio and pytorch-lightning. The batch is already in memory, which favours the peer.
"""

import json
import sys
import time
from pathlib import Path
from unittest.mock import MagicMock

import torch
import yaml

# What it imports for scoring and logging, none of which a step uses.
UNUSED = [
    *("codecarbon", "thop", "sed_eval", "psds_eval", "dcase_util", "dcase_util.data"),
    *("sed_scores_eval", "sed_scores_eval.base_modules", "sed_scores_eval.base_modules.scores"),
]
WARM_UP = 2

if __name__ == "__main__":
    checkout, threads, steps = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    recipe = checkout / "recipes/dcase2023_task4_baseline"
    sys.path[:0] = [str(checkout), str(recipe)]
    sys.modules |= {name: MagicMock() for name in UNUSED}
    from desed_task.nnet.CRNN import CRNN
    from desed_task.utils.schedulers import ExponentialWarmup
    from local.sed_trainer import SEDTask4

    torch.set_num_threads(threads)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    settings = yaml.safe_load((recipe / "confs/default.yaml").read_text())
    settings["training"]["batch_size"] = [6, 6, 12]
    student = CRNN(**settings["net"])
    optimiser = torch.optim.Adam(student.parameters())
    schedule = {"scheduler": ExponentialWarmup(optimiser, 1e-3, 1000)}
    task = SEDTask4(settings, MagicMock(labels=range(10)), student, optimiser, scheduler=schedule)
    task.to(device).log = lambda *arguments, **options: None
    audio, labels = torch.randn(24, 160_000) / 100, (torch.rand(24, 10, 156) < 0.1).float()

    for index in range(WARM_UP + steps):
        if index == WARM_UP:
            start = time.perf_counter()
        loss = task.training_step((audio.to(device), labels.to(device), None, None), index)
        task.on_before_zero_grad()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule["scheduler"].step()
    loss.item()  # a GPU finishes
    print(json.dumps({"step_s": (time.perf_counter() - start) / steps, "device": device}))
