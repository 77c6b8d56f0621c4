"""Decoding, metrics and projections from Python, on random scores and clustered vectors."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from benchmarks.speed.rows import Row, timed
from core.evaluation.domain_gap import silhouette, tsne, umap
from core.evaluation.report import event_report, threshold_report
from core.labels.table import Label
from core.recipes.config import load_config
from core.recipes.outputs import decoder_for
from core.training.device import use_threads

CLIPS = {"small": (400, 400, 2000), "large": (20_000, 2000, 100_000)}  # scored, t-SNE, UMAP
CLASSES = dict.fromkeys("abcdefghij", 1.0)


def vectors(count: int, rng: np.random.Generator) -> np.ndarray:
    """As wide as a network's, in 30 clusters that overlap."""
    latent = rng.normal(0, 1, (30, 20))[rng.integers(30, size=count)] + rng.normal(
        0, 1, (count, 20)
    )
    return np.tanh(latent @ rng.normal(0, 0.15, (20, 128))).astype(np.float32)


def rows(size: str, seed: int) -> Iterator[Row]:
    use_threads()  # as a worker does
    rng, (count, few, many) = np.random.default_rng(seed), CLIPS[size]
    decoder = decoder_for(load_config(), CLASSES)
    logits = gaussian_filter1d(rng.standard_normal((count, 125, 10), np.float32), 4, axis=1)
    scores = {str(index): clip for index, clip in enumerate(expit(9 * logits - 5))}
    found: list[Label] = []

    def decode() -> None:
        found.extend(x for name, clip in scores.items() for x in decoder.events(name, clip, 10))

    yield timed("Python", f"decoding, {count:,} clips", decode)
    truth = [x._replace(offset=x.offset + rng.uniform(0, 0.4)) for x in found]
    truth += [Label(clip, 0, 10, name, False) for clip in scores for name in CLASSES]
    yield timed("Python", "F1 scores and confusion", lambda: event_report(truth, found))
    lengths = dict.fromkeys(scores, 10)
    yield timed("Python", "exact PSDS", lambda: threshold_report(truth, scores, lengths, decoder))

    points, is_real = vectors(few, rng), np.arange(few) % 2 == 0
    yield timed(
        "Python",
        f"t-SNE and both silhouettes, {few:,} clips",
        lambda: [silhouette(each, is_real) for each in (points, tsne(points))],
    )
    more = vectors(many, rng)
    yield timed("Python", f"UMAP, {many:,} clips", lambda: umap(more))
