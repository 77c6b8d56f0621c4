"""The same figures as `earmark score TRUTH ESTIMATE --durations FILE`, by the official tools."""

import importlib
import json
import sys
import time
from pathlib import Path

import pandas as pd
from psds_eval import PSDSEval


def read(path):
    return pd.read_csv(path, sep="\t" if "\t" in path.read_text()[:200] else ",")


def f1_scores(truth, estimate, durations):
    from sed_eval.sound_event import EventBasedMetrics, SegmentBasedMetrics

    classes = sorted(truth.event_label.dropna().unique())
    scorers = {
        "event": EventBasedMetrics(
            classes,
            t_collar=0.2,
            percentage_of_length=0.2,
            empty_system_output_handling="zero_score",
        ),
        "segment": SegmentBasedMetrics(classes, time_resolution=1.0),
    }
    true, found = (
        {file: rows.to_dict("records") for file, rows in table.dropna().groupby("filename")}
        for table in (truth, estimate)
    )
    scores = {}
    for unit, scorer in scorers.items():
        for file in truth.filename.unique():
            scorer.evaluate(true.get(file, []), found.get(file, []))
        results = scorer.results()
        scores[f"{unit}_f1"] = results["class_wise_average"]["f_measure"]["f_measure"]
        scores[f"{unit}_f1_micro"] = results["overall"]["f_measure"]["f_measure"]
    scorer = PSDSEval(0.5, 0.5, 0.3, ground_truth=truth, metadata=durations)
    return scores | {"intersection_f1": scorer.compute_macro_f_score(estimate)[0]}


def psds_scores(truth, estimates, durations):
    scores = {}
    for name, criterion, cost in (("psds1", 0.7, 0), ("psds2", 0.1, 0.5)):
        scorer = PSDSEval(criterion, criterion, 0.3, ground_truth=truth, metadata=durations)
        for estimate in estimates:
            scorer.add_operating_point(estimate)
        scores[name] = scorer.psds(alpha_ct=cost, alpha_st=1, max_efpr=100).value
    return scores


if __name__ == "__main__":
    truth, estimate, durations = map(Path, sys.argv[1:])
    tables = read(truth), read(durations)
    if estimate.is_dir():
        score, found = psds_scores, [read(path) for path in sorted(estimate.rglob("*.?sv"))]
    else:
        importlib.import_module("sed_eval")  # before the clock starts
        score, found = f1_scores, read(estimate)
    start = time.perf_counter()
    print(
        json.dumps(score(tables[0], found, tables[1]) | {"scoring_s": time.perf_counter() - start})
    )
