"""Where pretrained weights come from. EARMARK_MODELS is looked in before any download."""

import os
from pathlib import Path

import platformdirs
import pooch

from core.errors import EarmarkError

YAMNET_URL = (
    "https://storage.googleapis.com/download.tensorflow.org/models/tflite/task_library/"
    "audio_classification/android/lite-model_yamnet_classification_tflite_1.tflite"
)
YAMNET_SHA256 = "10c95ea3eb9a7bb4cb8bddf6feb023250381008177ac162ce169694d05c317de"
YAMNET = "yamnet.tflite"
RESNET = "resnet18.a1_in1k"


def given(name: str) -> Path | None:
    folder = os.environ.get("EARMARK_MODELS")
    return Path(folder) / name if folder and (Path(folder) / name).is_file() else None


def not_fetched(name: str, source: str, error: Exception) -> EarmarkError:
    return EarmarkError(
        f"{source} could not be fetched ({type(error).__name__}); save it as {name} in a folder, "
        "and name that folder in EARMARK_MODELS."
    )


def has_yamnet() -> bool:
    """Whether it can be used without a download."""
    return bool(given(YAMNET)) or (platformdirs.user_cache_path("earmark") / YAMNET).is_file()


def yamnet_file() -> Path:
    name, cache = YAMNET, platformdirs.user_cache_path("earmark")
    try:
        return given(name) or Path(pooch.retrieve(YAMNET_URL, YAMNET_SHA256, name, cache))
    except (OSError, ValueError) as error:  # the second is a wrong checksum
        raise not_fetched(name, YAMNET_URL, error) from error


def resnet_file() -> Path:
    from huggingface_hub import hf_hub_download

    name = f"{RESNET}.safetensors"
    try:
        return given(name) or Path(hf_hub_download(f"timm/{RESNET}", "model.safetensors"))
    except Exception as error:
        source = f"model.safetensors of timm/{RESNET} on Hugging Face"
        raise not_fetched(name, source, error) from error
