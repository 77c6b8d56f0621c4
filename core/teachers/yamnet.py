"""YAMNet as a teacher, and a light tagger on its embeddings."""

import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from core.errors import EarmarkError
from core.teachers.weights import yamnet_file

WINDOW = 15_600  # samples
EMBEDDING = "tower0/network/layer28/reduce_mean"
REAL_WEIGHT = 3  # a real clip counts as much as this many synthetic ones


@dataclass(frozen=True)
class Yamnet:
    rate: int = 16_000
    longest: int = 1
    sizes: tuple[int, int] = 521, 1024

    def hear(self, windows: np.ndarray) -> np.ndarray:
        network, source, tensors = interpreter()
        rows = []
        for window in windows:
            network.set_tensor(source, window[:WINDOW])
            network.invoke()
            rows.append([network.get_tensor(tensor["index"]).ravel() for tensor in tensors])
        scores, steps = (np.array(part, np.float32) for part in zip(*rows, strict=True))
        scale, zero = tensors[1]["quantization"]
        return np.c_[scores, (steps - zero) * scale]


@cache
def interpreter() -> tuple[Any, int, list[dict]]:
    """The network, its input, and its scores and embedding."""
    from ai_edge_litert.interpreter import Interpreter

    path = str(yamnet_file())
    try:
        # The embedding is not one of the outputs, so the tensors between have to be kept.
        with warnings.catch_warnings(action="ignore"):
            network = Interpreter(path, num_threads=1, experimental_preserve_all_tensors=True)
    except ValueError as error:
        raise EarmarkError(f"{path} is not a TensorFlow Lite model.") from error
    network.allocate_tensors()
    embedding = next(x for x in network.get_tensor_details() if x["name"] == EMBEDDING)
    return (
        network,
        network.get_input_details()[0]["index"],
        [network.get_output_details()[0], embedding],
    )


def published_weights() -> tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
    """Its mel filters, and each convolution's weight and bias in PyTorch's order of axes."""
    from ai_edge_litert import schema_py_generated as schema

    interpreter()  # which says so if the file is no model
    model = schema.ModelT.InitFromPackedBuf(yamnet_file().read_bytes())
    graph, kinds = model.subgraphs[0], schema.BuiltinOperator
    types = {schema.TensorType.INT8: np.int8, schema.TensorType.INT32: np.int32}

    def values(index: int) -> np.ndarray:
        tensor = graph.tensors[index]
        stored = model.buffers[tensor.buffer].data.view(types.get(tensor.type, np.float32))
        if tensor.type not in types:
            return stored.reshape(tensor.shape)
        axis = min(tensor.quantization.quantizedDimension, len(tensor.shape) - 1)
        scaled = np.moveaxis(stored.reshape(tensor.shape), axis, -1) * tensor.quantization.scale
        return np.moveaxis(scaled, -1, axis).astype(np.float32)

    steps = [
        (model.operatorCodes[x.opcodeIndex].deprecatedBuiltinCode, x.inputs)
        for x in graph.operators
    ]
    axes = {kinds.CONV_2D: (0, 3, 1, 2), kinds.DEPTHWISE_CONV_2D: (3, 0, 1, 2)}
    filters = next(values(inputs[1]) for kind, inputs in steps if kind == kinds.FULLY_CONNECTED)
    return filters, [
        (values(inputs[1]).transpose(axes[kind]), values(inputs[2]))
        for kind, inputs in steps
        if kind in axes
    ]


def pooled(embeddings: np.ndarray) -> np.ndarray:
    """A clip's mean, for steady sounds, and its maximum, for brief ones."""
    return np.sqrt(np.r_[embeddings.mean(axis=0), embeddings.max(axis=0)])


def fit_head(clips: np.ndarray, tags: np.ndarray, is_real: np.ndarray) -> dict[str, np.ndarray]:
    """A logistic regression for each class, on the clips where it is known (not NaN)."""
    mean, deviation = clips.mean(axis=0), clips.std(axis=0) + 0.05
    standard, counts = (clips - mean) / deviation, np.where(is_real, REAL_WEIGHT, 1)
    weights, biases = np.zeros((tags.shape[1], clips.shape[1])), np.zeros(tags.shape[1])
    for index, column in enumerate(tags.T):
        known = ~np.isnan(column)
        if len(set(column[known])) < 2:  # a class that is in every clip, or in none
            biases[index] = 5 if column[known].any() else -5
            continue
        model = LogisticRegression(C=0.01, class_weight="balanced", max_iter=300)
        model.fit(standard[known], column[known], counts[known])
        weights[index], biases[index] = model.coef_[0] / deviation, model.intercept_[0]
    return {"weights": weights, "biases": biases - weights @ mean}


def tag_scores(head: dict[str, np.ndarray], clip: np.ndarray) -> np.ndarray:
    return expit(head["weights"] @ clip + head["biases"])
