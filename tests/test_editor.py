import pytest
from editor_page import EditorPage
from helpers import events_of, write_tones
from playwright.sync_api import expect

from core.datasets.importing import import_dataset
from core.workspace.corrections import edit_count
from core.workspace.datasets import open_dataset
from core.workspace.layers import stacked_labels

GUESSES = """filename,onset,offset,event_label,score
long.wav,1,2,Low,0.9
long.wav,4,6,High,0.8
long.wav,8,13,Low,0.7
"""
LOG_SOUNDS = """
window.played = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, from, length) {
  played.push([from, length, this.buffer.duration]);
  start.call(this, when, from, length);
};"""


@pytest.fixture
def dataset(workspace, tmp_path):
    (tmp_path / "guesses.csv").write_text(GUESSES)
    audio = write_tones(tmp_path / "long.wav", seconds=25)
    import_dataset(workspace, audio, "long", tmp_path / "guesses.csv")
    return open_dataset(workspace, "long")


@pytest.fixture
def editor(page, dataset):
    page.add_init_script(LOG_SOUNDS)
    page.goto("/review")
    return EditorPage(page, ["High", "Low"])


def stored(editor, dataset):
    editor.wait_until_saved()
    events = events_of(stacked_labels(dataset, "import-1"))
    return [(round(onset, 1), round(offset, 1), name) for onset, offset, name in events]


def test_relabel_drag_an_edge_and_undo(editor, dataset):
    editor.press("1")
    assert stored(editor, dataset) == [(1, 2, "High"), (4, 6, "High"), (8, 13, "Low")]
    editor.drag("High", 6, 5)
    assert stored(editor, dataset)[1] == (4, 5, "High")
    editor.page.get_by_label("Relabel as").select_option("Low")
    assert stored(editor, dataset)[1] == (4, 5, "Low")
    editor.press("n", "Control+z", "Control+z", "Control+z")
    expect(editor.place).to_contain_text("Clip 1 of 3")
    assert stored(editor, dataset) == [(1, 2, "Low"), (4, 6, "High"), (8, 13, "Low")]


def test_an_event_across_two_clips_stays_one_and_the_place_is_kept(editor, dataset):
    editor.press("Enter")
    expect(editor.selection).to_contain_text("Low, 10.00 to 13.00 s")
    editor.press("Enter")
    assert stored(editor, dataset) == [(1, 2, "Low"), (4, 6, "High"), (8, 13, "Low")]
    editor.page.reload()
    expect(editor.place).to_have_text("Clip 3 of 3 · 2 done")


def test_a_clip_or_exactly_one_event_is_played(editor):
    editor.press(" ", " ")
    editor.click("High", 5)
    assert editor.page.evaluate("played") == [[0, 10, 10], [4, 2, 10]]


def test_a_new_class_is_only_text(editor, dataset):
    name = "<img src=x onerror=fail()>"
    editor.page.get_by_label("New class").fill(name)
    editor.press("Enter")
    editor.classes.append(name)
    editor.drag(name, 3, 2)
    expect(editor.selection).to_contain_text(name)
    assert (2, 3, name) in stored(editor, dataset)


def test_edits_made_while_the_server_is_away_outlive_the_tab(editor, dataset, server):
    server.kill()
    editor.press("ArrowDown", "ArrowUp")
    expect(editor.saving).to_have_text("2 waiting for the server")
    editor.page.goto("about:blank")
    server.start()
    editor.page.goto("/review")
    editor.wait_for_clip()
    assert stored(editor, dataset) == [(4, 6, "High"), (8, 13, "Low")]
    assert edit_count(dataset) == 2


def test_a_missing_recording_is_named(page, dataset):
    (dataset.root / "long.wav").unlink()
    page.goto("/review")
    expect(page.locator(".editor .problem")).to_contain_text("long.wav: the file is missing")


def test_confirming_imported_events_leaves_them_as_given(page, dataset, workspace, tmp_path):
    (tmp_path / "truth.txt").write_text("long.wav,1,5,Low\nlong.wav,2,3,Low\nlong.wav,8,13,Low")
    import_dataset(workspace, tmp_path / "long.wav", "long", tmp_path / "truth.txt", "partial")
    before = events_of(stacked_labels(dataset, "import-1"))
    page.goto("/review")
    editor = EditorPage(page, ["High", "Low"])
    editor.click("Low", 1.5)
    editor.press("ArrowUp", "Enter")
    assert stored(editor, dataset) == before
    absent = [x[1:3] for x in stacked_labels(dataset) if x.name == "Low" and not x.present]
    assert absent == [(0, 1), (5, 8)]


def test_the_slider_jumps_to_a_clip(editor):
    editor.page.get_by_label("Go to clip").fill("2")
    expect(editor.place).to_contain_text("Clip 3 of 3")


def test_tags_are_accepted_rejected_and_added_as_tags(page, workspace, tmp_path):
    (tmp_path / "tags.csv").write_text('filename,event_labels\na.wav,"A,B"\nb.wav,C\nc.wav,D\n')
    for name in "abc":
        write_tones(tmp_path / f"audio/{name}.wav")
    import_dataset(workspace, tmp_path / "audio", "tags", tmp_path / "tags.csv", "predictions")
    page.goto("/review")
    editor = EditorPage(page, list("ABCD"))
    expect(editor.selection).to_contain_text("A, somewhere in this clip (the model's")
    editor.press("ArrowUp", "ArrowDown", "Shift+Digit3", "Enter")
    editor.drag("C", 2, 4)  # says when, which leaves the tag nothing to say
    editor.click("A", -1)
    editor.press("Enter")
    editor.wait_until_saved()
    labels = stacked_labels(open_dataset(workspace, "tags"), "import-1")
    heard = [x for x in labels if x.kind == "corrections"]
    assert sorted((x.timeline, x.name, x.is_tag) for x in heard if x.present) == [
        ("a.wav", "A", True),
        ("a.wav", "C", True),
        ("b.wav", "A", True),
        ("b.wav", "C", False),
    ]
    assert {x.name for x in heard if x.timeline == "a.wav" and not x.present} == {"B", "D"}
