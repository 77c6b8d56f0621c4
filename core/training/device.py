import torch
from threadpoolctl import threadpool_limits

from core.errors import EarmarkError
from core.parallel import core_count


def choose_device(wanted: str = "auto") -> torch.device:
    if wanted == "cuda" and not torch.cuda.is_available():
        raise EarmarkError("device=cuda was asked for, but PyTorch finds no CUDA device.")
    return torch.device("cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu")


def use_threads(count: int = 0) -> None:
    """By default, leave one core free. PyTorch's threads wait for each other in every operation,
    so when the editor or anything else takes a core from one of them, all of them crawl."""
    torch.set_num_threads(count or max(1, min(torch.get_num_threads(), core_count() - 1)))
    threadpool_limits(torch.get_num_threads())  # those of NumPy and scikit-learn wait likewise


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
