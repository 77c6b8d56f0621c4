import shutil
import subprocess
from collections import namedtuple

import numpy as np
import pytest
import soundfile
from helpers import EARMARK, command, earmark, options, weights
from homes import (
    ACTIVITIES,
    DAYS,
    NODES,
    RATE,
    SMALL,
    begins,
    carried_out,
    correct,
    imported,
    second,
    sound,
    student,
    teacher,
    write_diary,
    write_home,
    write_node,
)

from core.audio.coverage import NONE
from core.errors import EarmarkError
from core.evaluation.classification import confusion_counts, f1_by_class
from core.labels.diary import read_diary
from core.labels.reading import read_table
from core.recipes import caching
from core.recipes.activity.config import activity_config
from core.recipes.activity.prepare import prepare_activity
from core.recipes.activity.students import place_of
from core.recipes.activity.teaching import plan_for
from core.recipes.outputs import read_arrays, write_arrays
from core.recipes.predicting import predict
from core.teachers.forest import Forests, Guesses, agreement, in_context, median_of_three
from core.workspace.history import open_run

pytestmark = pytest.mark.usefixtures("models")
CLIPS_A_DAY = 9
TRUE = np.tile(np.arange(3).repeat(3), DAYS)


def found_in(run):
    return [ACTIVITIES.index(label.name) for label in run.read_labels("pseudo_labels")]


def test_the_median_reads_the_unfiltered_labels_and_stops_at_gaps():
    found, whole = np.array([0, 1, 0, 1, 0, 2, 0]), np.ones(7, bool)
    assert median_of_three(found, whole).tolist() == [0, 0, 1, 0, 0, 0, 0]
    assert median_of_three(found, np.arange(7) != 5).tolist() == [0, 0, 1, 0, 0, 2, 0]
    assert median_of_three(np.array([1, NONE, 1, 0, NONE]), whole[:5]).tolist() == [
        1,
        NONE,
        1,
        0,
        NONE,
    ]


def test_sure_neighbours_outvote_a_clip_unless_a_gap_parts_them():
    # With weights of (1/2, 1, 1/2), the second has 0.4 + 0.45 + 0.45 against 0.6 + 0.05 + 0.05.
    guesses = Guesses(np.array([[0.9, 0.1], [0.4, 0.6], [0.9, 0.1], [0, 0], [0.1, 0.9]]))
    assert in_context(guesses, np.arange(5) > 0, 1).tolist() == [0, 0, 0, NONE, 1]
    assert in_context(guesses, np.arange(5) > 2, 1).tolist() == [0, 1, 0, NONE, 1]


def test_a_linear_mapping_of_the_embedding_tells_the_activities_apart(home, models):
    run = teacher(home, mapping="linear")
    assert run.read("results")["metrics"]["f1_10s"] == 1
    assert run != teacher(home)


def test_agreement_counts_labelled_neighbours_on_this_side_of_a_gap():
    found, follows = np.array([0, 0, 1, 0, NONE, 0, 1]), np.arange(7) % 6 != 0
    assert agreement(found, follows, 2) == pytest.approx([2 / 3, 3 / 4, 1 / 4, 3 / 4, 0, 1, 1])


def test_f1_comes_from_counts():
    counts = confusion_counts(np.array([0, 0, 0, 1, NONE]), np.array([0, 0, 1, 2, 0]), 3)
    assert f1_by_class(counts, "abc") == {"a": 2 * 2 / (2 * 2 + 1), "b": 0}


def test_no_forest_labels_a_day_that_it_was_fitted_on_or_sees_the_test_day():
    plan = plan_for("diary", range(6), range(6))
    uses = [(test, fold, without) for without, own in plan.items() for test, fold in own]
    assert all(fold in without and (test < 0 or test in without) for test, fold, without in uses)
    assert sorted(x[:2] for x in uses if x[0] >= 0) == [x for x in np.ndindex(6, 6) if x[0] != x[1]]


def test_the_forest_is_fitted_on_its_own_nodes_and_other_days(
    home, workspace, home_folder, tmp_path, monkeypatch
):
    """Only the forest's node has cooking and music swapped, and only the last day has a party."""
    root = shutil.copytree(home_folder, tmp_path / "swapped")
    for day in range(DAYS):
        for activity, heard in (("cooking", "music"), ("music", "cooking")):
            write_node(root, NODES[0], begins(day, activity), sound(heard, seed=day))
    assert found_in(teacher(imported(workspace, root, "swapped"))) == [[0, 2, 1][x] for x in TRUE]

    write_diary(tmp_path / "party.csv", lambda day, name: "party" if day == 3 else name)
    fitted, fit = [], Forests.fit
    monkeypatch.setattr(
        Forests, "fit", lambda *given: fitted.append((given[2], fit(*given))) or fitted[-1][1]
    )
    run = teacher(imported(workspace, home_folder, "party", tmp_path / "party.csv"))
    assert all((3 in forest.classes_) == (3 not in without) for without, forest in fitted)
    assert not any(3 in labels[-CLIPS_A_DAY:] for labels in read_arrays(run, "pseudo").values())
    assert "will score low on party" in " ".join(run.read("manifest")["notes"])


def test_nothing_of_a_test_day_reaches_its_forests_or_its_students(
    home, workspace, home_folder, tmp_path
):
    root = shutil.copytree(home_folder, tmp_path / "other")
    for node, activity in ((node, activity) for node in NODES for activity in ACTIVITIES):
        write_node(root, node, begins(1, activity), 3 * sound("cooking", seed=9))
    write_diary(root / "diary.csv", lambda day, name: "music" if day == 1 else name)
    other = imported(workspace, root, "other")
    correct(other, "absence", second(1, "cooking"), second(1, "cooking", 30))
    a, b = (student(dataset, steps=5, rounds=2) for dataset in (home, other))
    assert np.array_equal(*(read_arrays(run, "pseudo")["1"] for run in (a, b)))
    for fold, round in ((1, 1), (1, 2), (0, 1)):
        same = weights(place_of(a, fold, round)) == weights(place_of(b, fold, round))
        assert same == (fold == 1)


def test_a_student_sees_pseudo_labels_and_corrections_but_no_truth(home):
    def trained(change, **settings):
        settings |= SMALL | {"steps": 5, "score_folds": False}
        change(run := prepare_activity(home, activity_config("fast", settings)))
        return weights(carried_out(run))

    def falsify(run):
        run.write_labels("truth", [x._replace(name="music") for x in run.read_labels("truth")])

    def correct_one(run):
        run.write_labels("given", [run.read_labels("truth")[0]._replace(name="music")])

    plain = trained(id)
    assert trained(falsify) == plain != trained(correct_one)
    assert trained(falsify, role="oracle") != trained(id, role="oracle")
    write_arrays(open_run(home.workspace, "run-1"), "pseudo", {"-1": TRUE[::-1].astype(np.int16)})
    assert trained(id) != plain


@pytest.mark.parametrize("kind", ["single-channel", "single-node", "multi-node"])
def test_students_learn_with_every_augmentation(home, kind):
    augmented = {
        "mix_chance": 0.3,
        "time_warp": 0.1,
        "time_mask": 5,
        "normalise": False,
        "gain": 0.3,
    }
    assert found_in(student(home, input=kind, steps=80, score_folds=False, **augmented)) == list(
        TRUE
    )


def test_five_clips_a_class_from_review_or_another_home_will_do(home, workspace, tmp_path):
    own = imported(workspace, write_home(tmp_path / "mono", ["hall"], 1, days=3), "mono", None)
    with pytest.raises(EarmarkError, match="five clips of each"):
        teacher(own)
    assert found_in(teacher(own, forest="home")) == list(TRUE[:27])
    for activity in ACTIVITIES:
        for day, seconds in ((0, 30), (1, 20)):
            correct(own, activity, second(day, activity), second(day, activity, seconds))
    run = student(own, steps=80)
    assert found_in(run) == list(TRUE[:27])
    assert (run.read("results")["validated"], run.read("manifest")["forest"]) == (15, "review")


def test_missing_nodes_and_odd_files_are_ordinary(workspace, tmp_path):
    root = write_home(tmp_path / "home", NODES[1:], days=3)
    (root / "hall/20240301_100000.wav").unlink()
    write_node(root, "kitchen", begins(0, "music"), sound("music", 34.3, channels=1))
    dataset = imported(workspace, root, "home")
    (root / "lounge/20240302_110000.wav").write_text("broken since")
    run = student(dataset, steps=80)
    notes, results = " ".join(run.read("manifest")["notes"]), run.read("results")
    assert "hall is missing for 34 s" in notes
    assert [x["file"] for x in results["skipped"]] == ["lounge/20240302_110000.wav"]
    assert results["validated"] == 28 and results["metrics"]["f1_10s"] > 0.8


def test_too_little_disk_is_refused_before_anything_starts(workspace, home_folder, monkeypatch):
    dataset = imported(workspace, home_folder, "home")
    monkeypatch.setattr(caching.shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1e8))
    with pytest.raises(EarmarkError, match=r"needs 0\.5 GB .* 0\.1 GB are free"):
        student(dataset)
    assert not list(workspace.runs_folder.glob("*"))


def test_the_study_command_gives_both_tables_and_goes_on(home, workspace, tmp_path):
    settings = SMALL | {
        "input": "multi-node",
        "rounds": 2,
        "steps": 10,
        "folds": 3,
        "side_by_side": 2,
    }
    study = "study", "self-training", "--data=home"
    result = earmark(
        *study, *options(settings), "--out", tmp_path / "t.csv", "--out", tmp_path / "t.tex"
    )
    rows = [(row["role"], row["input"], row["round"]) for row in result["rows"]]
    students = [("student", "multi-node", round) for round in (1, 2)]
    assert rows == [("teacher", None, 0), *students, ("oracle", "multi-node", 1)]
    assert result["rows"][0]["f1_10s"] == 1 and all(0 < x["f1_1s"] <= 1 for x in result["rows"])
    assert np.sum(result["rows"][1]["confusion"]["1s"]) == 10 * CLIPS_A_DAY * DAYS
    assert "teacher,,0,,10s,cooking,1.0,0.84" in (tmp_path / "t.csv").read_text()
    assert r"music & 100.0 &" in (tmp_path / "t.tex").read_text()
    again = command(*study, *options(settings | {"role": "student"}))
    assert "Queued" not in again.stderr and "Oracle" not in again.stdout
    assert all(x in again.stdout for x in ("On 10 s", "On 1 s", "100.0 (82.6)", "not Earmark's"))


def test_predict_gives_activities_and_follows_a_stream(home, tmp_path):
    run = student(home, steps=120, score_folds=False)
    samples = np.concatenate([sound("cooking", 20, 6), sound("music", 20.4, 6)])
    for place, node in enumerate(NODES[1:]):
        write_node(
            tmp_path / "new", node, begins(20, "music"), samples[:, 2 * place : 2 * place + 2]
        )
    (tmp_path / "new/hall/20240321_110000.wav").rename(tmp_path / "hall.wav")
    result = predict(run, [tmp_path / "new"], tmp_path / "diary.csv", to="diary")
    assert "no audio from hall" in result["notes"][0]
    start = second(20, "music")
    assert [x[1:4] for x in read_diary(tmp_path / "diary.csv")] == [
        (start, start + 20, "cooking"),
        (start + 20, start + 40, "music"),
    ]
    with pytest.raises(EarmarkError, match="hall, kitchen, lounge"):
        predict(
            run, [write_node(tmp_path, "shed", begins(0, "music"), samples)], tmp_path / "x.tsv"
        )

    (tmp_path / "hall.wav").rename(tmp_path / "new/hall/20240321_110000.wav")
    predict(run, [tmp_path / "new"], tmp_path / "files.tsv", stream=True)
    soundfile.write(tmp_path / "all.wav", samples, RATE)
    wave = (tmp_path / "all.wav").read_bytes()
    arguments = [EARMARK, "predict", run.name, "-", "--out", tmp_path / "live.tsv"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as live:
        live.stdin.write(wave[: len(wave) // 10])
        live.stdin.flush()
        early = [live.stdout.readline().split()[:2] for _ in range(3)]  # before the rest is sent
        live.communicate(wave[len(wave) // 10 :])
    assert early == [[b"1", b"cooking"], [b"2", b"cooking"], [b"3", b"cooking"]]
    from_files, from_stream = (
        [x[1:4] for x in read_table(tmp_path / name).labels] for name in ("files.tsv", "live.tsv")
    )
    assert from_files[: len(from_stream)] == from_stream and from_stream[-1][2] == "music"
