"""The smart order, the search, carrying over, the audit and the estimate of errors left."""

import numpy as np
import pytest
import soundfile
from editor_page import EditorPage
from helpers import earmark, events_of, finished, tiny, until, write_tones
from playwright.sync_api import expect

from core.audio.clips import Clip
from core.datasets.importing import import_dataset
from core.jobs import indexing, queue
from core.labels.dcase import write_events
from core.labels.layers import rejoined
from core.labels.table import Label
from core.recipes.prepare import prepare_run
from core.recipes.review_study import Reviewer, read_answers
from core.review.carrying import carried_over
from core.review.learner import pooled
from core.review.opinions import around, opinions_of
from core.review.ordering import audited, upcoming
from core.review.queues import SMART, Choice, queues
from core.review.ranking import CHECK, NODES, Pick, of_others, with_checks
from core.review.stopping import errors_left
from core.workspace.corrections import Edit, Mark, append_edit
from core.workspace.datasets import open_dataset
from core.workspace.layers import stacked_labels
from core.workspace.log import finishes

# Every third clip has the high tone. The model misses it in 09 and 21, and invents it in 14.
TRUTH = {f"u{n:02d}.wav": [(1, 3, "Low"), *[(6, 8, "High")] * (n % 3 == 0)] for n in range(30)}
WRONG = {"u09.wav", "u21.wav", "u14.wav"}
GIVEN = {
    f"g{n:02d}.wav": [(2, 4, "Low")] * (n % 4 > 0) + [(5, 7, "High")] * (n % 2) for n in range(20)
}


def as_labels(events, **more):
    return [Label(file, *event, **more) for file, own in events.items() for event in own]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("listening")
    for seed, (name, events) in enumerate((TRUTH | GIVEN).items()):
        write_tones(root / "audio" / name, events, seed=seed)
    guessed = {
        name: [events[0], *[(6, 8, "High")] * ((len(events) == 2) != (name in WRONG))]
        for name, events in TRUTH.items()
    }
    write_events(root / "guessed.tsv", as_labels(guessed, score=0.8), [], scores=True)
    write_events(root / "answers.tsv", as_labels(TRUTH), [])
    given = GIVEN | {"g07.wav": GIVEN["g07.wav"][:1]}  # whose high tone was overlooked
    write_events(root / "given.tsv", as_labels(given), [x for x in given if not given[x]])
    return root


@pytest.fixture
def dataset(workspace, models, folder, tmp_path_factory, monkeypatch):
    (cache := tmp_path_factory.getbasetemp() / "listening features").mkdir(exist_ok=True)
    workspace.cache.symlink_to(cache)
    import_dataset(workspace, folder / "audio", "d", folder / "given.tsv")
    import_dataset(workspace, folder / "audio", "d", folder / "guessed.tsv")
    dataset = open_dataset(workspace, "d")
    monkeypatch.setattr(queue, "submit", finished)
    indexing.launch_index(dataset)
    return dataset


def order_of(dataset, index=True, **more):
    index = indexing.ready_index(dataset) if index else None
    return upcoming(dataset, index, "Unlabelled", Choice("import-2", order=SMART), **more)


def test_the_two_highest_seconds_and_the_others_in_a_group_by_hand():
    assert pooled(np.array([[1.0], [5], [2], [3]])) == [4]
    groups, chances = np.array([[0, 0], [0, 1], [0, 2]]), np.array([[1.0], [0], [0.5]])
    others = of_others(groups, chances, 0)
    assert others[0, :, 0].tolist() == [0.25, 0.75, 0.5]
    assert np.isnan(others[1, 1:]).all()


def test_the_clips_around_an_activity_end_at_a_gap():
    clips = [Clip("/a", onset, onset + 10) for onset in (0, 10, 20, 100)]
    means = around(clips, np.array([[1.0], [0], [1], [1]]))[:, 0]
    assert means == pytest.approx([0.5, 1, 0.5, np.nan], nan_ok=True)


def test_spot_checks_take_their_places_and_no_clip_comes_twice():
    picks = with_checks([Pick(n, "") for n in range(10)], [0, 77, 78], place=198)
    assert [pick.number for pick in picks] == [0, 77, 1, 2, 3, 4, 78, 5, 6, 7]


def test_wrong_clips_come_first_with_the_reason(dataset):
    reasons = {clip.timeline: reason for clip, reason in order_of(dataset)[:3]}
    assert reasons.keys() == WRONG
    assert reasons["u09.wav"].startswith("High may be missing, by")
    assert reasons["u14.wav"].startswith("High may be wrong, by")
    assert order_of(dataset)[19][1] == CHECK
    assert order_of(dataset, index=False)[0][1].endswith("probably right")
    narrow = Choice("import-2", name="High", order="Spot checks only")
    assert CHECK not in {reason for _, reason in upcoming(dataset, None, "Unlabelled", narrow)}
    append_edit(dataset, Edit("finish", "u09.wav", 0, 10), "me")
    later = order_of(dataset, passed=[("u14.wav", 0)])
    assert WRONG & {clip.timeline for clip, _ in later} == {"u21.wav"}


def test_a_new_class_is_learnt_from_the_corrections(dataset):
    for name in ("u00.wav", "u03.wav", "u01.wav"):
        marks = [Mark("New", 0, 10, False), *[Mark("New", 6, 8, True)] * (name != "u01.wav")]
        append_edit(dataset, Edit("finish", name, 0, 10, marks), "me")
    missing = {clip.timeline for clip, reason in order_of(dataset)[:9] if reason.startswith("New")}
    assert len(missing) >= 5
    assert all(len(TRUTH[name]) == 2 for name in missing)


def test_other_nodes_have_an_opinion(workspace, tmp_path):
    for node in "abc":
        write_tones(tmp_path / "n" / node / "20240101_120000.wav")
    rows = [f"{node}/20240101_120000.wav,1,2,Dog,0.9" for node in "ab"]
    (tmp_path / "g.csv").write_text("\n".join(rows))
    import_dataset(workspace, tmp_path / "n", "n", tmp_path / "g.csv")
    nodes = open_dataset(workspace, "n")
    _, opinions = opinions_of(nodes, ["import-1"], queues(nodes)["Unlabelled"], ["Dog"])
    assert opinions[NODES][:, 0] == pytest.approx([0, 0, np.log(49)])
    (clip, reason), *_ = upcoming(nodes, None, "Unlabelled", Choice("import-1", order=SMART))
    assert (clip.timeline[0], reason) == ("c", "Dog may be missing, by the other nodes")


def test_the_audit_finds_the_label_that_was_overlooked(dataset):
    assert next(iter(audited(dataset, indexing.ready_index(dataset)))) == Clip("g07.wav", 0, 10)
    assert earmark("audit", "--data=d", "--most=1")["clips"][0]["reason"] == "High may be missing"


def test_a_verdict_reaches_along_a_long_event_but_not_into_what_was_heard(workspace, tmp_path):
    write_tones(tmp_path / "a.wav", seconds=50)
    (tmp_path / "g.csv").write_text("a.wav,5,42,Rain,0.9\na.wav,45,46,Rain,0.9")
    import_dataset(workspace, tmp_path / "a.wav", "a", tmp_path / "g.csv")
    own = open_dataset(workspace, "a")
    append_edit(own, Edit("accept", "a.wav", 30, 40, [Mark("Rain", 30, 40, True)]), "me")
    beside, alike = carried_over(own, None, "import-1", Label("a.wav", 10, 20, "Rain"), False)
    assert ([label[1:3] for label in beside], alike) == ([(5, 10), (20, 30), (40, 42)], [])
    for label in beside:
        append_edit(own, Edit("infer", *label[:3], [Mark("Rain", *label[1:3], True)]), "me")
    assert [x[1:3] for x in rejoined(x for x in stacked_labels(own, "import-1") if x.present)] == [
        (5, 42),
        (45, 46),
    ]


def test_a_brief_sound_that_comes_again_is_found_wherever_it_falls(
    workspace, models, shared, tmp_path, monkeypatch
):
    bark = soundfile.read(shared / "samples/audio/float32_48k.wav")[0][::3]
    samples = 0.002 * np.random.default_rng(0).standard_normal(60 * 16_000)
    onsets = [3.0, 14.3, 25.6, 36.9, 47.15]
    for onset in onsets:
        samples[round(onset * 16_000) :][: len(bark)] += 0.3 * bark
    soundfile.write(tmp_path / "a.wav", samples, 16_000)
    (tmp_path / "g.csv").write_text("a.wav,55,56,Dog,0.9")
    import_dataset(workspace, tmp_path / "a.wav", "a", tmp_path / "g.csv")
    monkeypatch.setattr(queue, "submit", finished)
    indexing.launch_index(own := open_dataset(workspace, "a"))
    _, alike = carried_over(
        own, indexing.ready_index(own), "import-1", Label("a.wav", 3, 4, "Dog"), True
    )
    assert sorted(x[1:3] for x in alike) == [
        pytest.approx((x, x + 1), abs=0.02) for x in onsets[1:]
    ]


def test_the_interval_of_errors_left_covers_however_the_other_clips_are_chosen():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(100):
        errors = rng.poisson(rng.gamma(3, 0.3, 800))
        left = list(np.argsort(errors + rng.normal(0, 0.5, 800)))  # a good order takes from the end
        checks = np.arange(300) % 5 == 4
        heard = [left.pop(rng.integers(len(left)) if check else -1) for check in checks]
        estimate = errors_left(errors[heard], checks, len(left))
        covered += estimate.low <= errors[left].sum() <= estimate.high
    assert covered >= 90
    assert estimate.high - estimate.low < 1.2 * errors[left].sum()
    # With no error in 20 checks, the likelihood falls by 1.92 at about 1.92 / 20 of the clips.
    assert errors_left(np.zeros(20), np.ones(20, bool), 10_000) == pytest.approx(
        (0, 0, 961), abs=20
    )


def test_the_study_sees_an_answer_only_once_its_clip_is_heard(dataset, folder):
    result = earmark(
        "study",
        "review",
        "--data=d",
        "--seeds=2",
        f"--set=answers={folder}/answers.tsv",
        "--set=every=10",
    )
    rows = {(x["order"], x["seed"], x["reviewed"]): x for x in result["rows"]}
    assert len(rows) == 2 * 2 * 4
    assert [rows[key, 1, 30]["errors_found"] for key in ("smart", "random")] == [3, 3]
    assert rows["smart", 0, 10]["f1"] > 0.9
    assert result["first_tenth"] == pytest.approx({"random": 0.3, "perfect": 3, "smart": 3})
    assert not finishes(dataset)

    reviewer = Reviewer(
        dataset,
        indexing.ready_index(dataset),
        "import-2",
        read_answers(dataset, folder / "answers.tsv"),
    )
    before = reviewer.queue("smart", 0, 20)
    unheard = ~np.isin(reviewer.answers.clips, [pick.number for pick in before[:10]])
    for part in (reviewer.answers.seconds, reviewer.answers.tags):
        part[unheard] = 1 - part[unheard]
    reviewer.given.seconds[reviewer.given.clips >= reviewer.index.training] = 1  # validation
    assert reviewer.queue("smart", 0, 20) == before


def test_the_queue_reorders_ahead_of_the_clip_at_hand_and_counts_its_checks(dataset, page):
    page.goto("/review")
    editor, name = EditorPage(page, ["High", "Low"]), page.locator(".editor .file")
    seen = []
    for _ in range(3):
        with page.expect_response("**/api/find?what=order*"):
            editor.press("Enter")
            shown = name.inner_text()
        seen.append(shown)
        editor.drawn()
        assert name.inner_text() == shown
    editor.press("p", "p")
    expect(name).to_have_text(seen[0])
    expect(page.locator(".editor .why")).to_contain_text("High may be")
    expect(page.get_by_text("needs 10 spot checks, and you have done 0")).to_be_visible()

    page.goto("/review?order=Spot+checks+only")
    expect(page.locator(".editor .why")).to_have_text(CHECK)
    page.reload()
    expect(page.locator(".editor .why")).to_have_text(CHECK)
    editor = EditorPage(page, ["High", "Low"])
    while sum(row.is_check for row in finishes(dataset)) < 10:
        editor.press("x")
        editor.wait_until_saved()
    expect(page.get_by_text("Errors left (95% interval)")).to_be_visible()
    expect(page.get_by_text("Labels that are right")).to_be_visible()


def test_one_example_starts_a_class_in_the_grid(dataset, page):
    page.goto("/review?order=In+order+of+time")
    editor = EditorPage(page, ["High", "Low", "Whistle"])
    editor.press("Escape")
    editor.pick("Whistle")
    editor.drag("Whistle", 6, 8)
    page.keyboard.press("q")
    expect(page.locator(".cell")).to_have_count(24)
    editor.wait_for_clip()
    titles = [cell.get_attribute("title") for cell in page.locator(".cell").all()]
    assert all("High" in str((TRUTH | GIVEN)[title[:7]]) for title in titles[:12])
    for index in range(12, 24):
        page.locator(".cell button").nth(index).click()
    page.keyboard.press("Enter")
    expect(editor.place).to_contain_text("Page 2 · 24 of")
    editor.wait_until_saved()
    found = [x for x in stacked_labels(dataset) if x.name == "Whistle" and x.present]
    assert len(found) == 13
    assert all(x.offset - x.onset == pytest.approx(2, abs=0.2) for x in found)
    page.get_by_role("button", name="Back to the queue").click()
    expect(page.get_by_label("Label editor").locator(".file")).to_have_text("u00.wav")


def test_a_correction_is_carried_over_as_inferred_and_one_undo_takes_it_back(dataset, page):
    def inferred():
        return [
            x for x in stacked_labels(dataset, "import-2") if x.kind == "inferred" and x.present
        ]

    page.goto("/review?order=In+order+of+time")
    editor = EditorPage(page, ["High", "Low"])
    editor.press("k")
    editor.pick("Whistle")  # the high tone
    expect(editor.notice).to_have_text("D also relabels 7 near-identical sounds.")
    editor.press("d")
    editor.wait_until_saved()
    assert set(events_of(inferred())) == {(6, 8, "Whistle")}
    carried = {x.timeline for x in inferred()}
    assert carried == {f"u{n:02d}.wav" for n in (3, 6, 12, 15, 18, 24, 27)}
    assert {x.timeline for x in stacked_labels(dataset) if x.kind == "corrections"} == {"u00.wav"}
    editor.press(*"nnnnnnk")
    expect(editor.selection).to_contain_text("Whistle, 6.00 to 8.00 s (inferred, not heard)")
    append_edit(dataset, Edit("finish", "u01.wav", 0, 10, [Mark("Whistle", 0, 10, False)]), "me")
    targets = prepare_run(dataset, tiny(pseudo_labels="import-2")).read_labels("targets")
    assert sum(x.kind == "inferred" and x.present for x in targets) == len(carried)
    editor.press("Control+z")
    until(lambda: not inferred())
    expect(editor.place).to_contain_text("Clip 7 ")
    assert (6, 8, "Whistle") in events_of(stacked_labels(dataset))
