from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from core.files import atomic


def save_tensors(path: Path, tensors: Mapping[str, Tensor]) -> None:
    with atomic(path) as draft:
        save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, draft)


def save_checkpoint(
    path: Path, modules: nn.Module, optimiser: torch.optim.Optimizer, step: int
) -> None:
    moments = {
        f"optimiser.{index}.{name}": value
        for index, state in optimiser.state_dict()["state"].items()
        for name, value in state.items()
    }
    save_tensors(path, {**modules.state_dict(), **moments, "step": torch.tensor(step)})


def load_checkpoint(path: Path, modules: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Restore what `save_checkpoint` wrote, and return the number of steps done."""
    tensors = load_file(path)
    step = int(tensors.pop("step"))
    parameters = optimiser.param_groups[0]["params"]
    state: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for key in [key for key in tensors if key.startswith("optimiser.")]:
        _, index, name = key.split(".")
        value = tensors.pop(key)
        # The fused optimiser needs a moment to lie in memory as its parameter does.
        like = parameters[int(index)]
        state[int(index)][name] = torch.empty_like(like).copy_(value) if value.ndim else value
    # A first stage that is shared with a run without ADA has no discriminator yet.
    modules.load_state_dict(modules.state_dict() | tensors)
    optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
    return step
