import pytest
from editor_page import AXIS, LOG_SOUNDS, PICTURE, EditorPage
from helpers import events_of, write_tones
from playwright.sync_api import expect

from core.datasets.importing import import_dataset
from core.web.routes import ASSETS_URL
from core.workspace.datasets import open_dataset
from core.workspace.layers import stacked_labels
from core.workspace.log import edit_count

GUESSES = """filename,onset,offset,event_label,score
long.wav,1,2,Low,0.9
long.wav,4,6,High,0.8
long.wav,8,13,Low,0.7
"""


IN_ORDER = "/review?order=In+order+of+time"


@pytest.fixture
def dataset(workspace, tmp_path):
    (tmp_path / "guesses.csv").write_text(GUESSES)
    audio = write_tones(tmp_path / "long.wav", seconds=25)
    import_dataset(workspace, audio, "long", tmp_path / "guesses.csv")
    return open_dataset(workspace, "long")


@pytest.fixture
def editor(page, dataset):
    page.add_init_script(LOG_SOUNDS)
    page.goto(IN_ORDER)
    return EditorPage(page, ["High", "Low"])


def stored(editor, dataset):
    editor.wait_until_saved()
    events = events_of(stacked_labels(dataset, "import-1"))
    return [(round(onset, 1), round(offset, 1), name) for onset, offset, name in events]


def test_relabel_drag_an_edge_and_undo_and_redo_across_clips_and_reloads(editor, dataset):
    editor.press("1")
    assert stored(editor, dataset) == [(1, 2, "High"), (4, 6, "High"), (8, 13, "Low")]
    editor.drag("High", 6, 5)
    assert stored(editor, dataset)[1] == (4, 5, "High")
    editor.pick("ow")
    assert stored(editor, dataset)[1] == (4, 5, "Low")
    editor.press("n", "Control+z")
    expect(editor.place).to_contain_text("Clip 1 of 3")
    editor.page.reload()
    editor.wait_for_clip()
    editor.press("Control+z", "Control+z")
    assert stored(editor, dataset) == [(1, 2, "Low"), (4, 6, "High"), (8, 13, "Low")]
    editor.press("Control+Shift+z", "Control+y")
    assert stored(editor, dataset) == [(1, 2, "High"), (4, 5, "High"), (8, 13, "Low")]


def test_every_change_of_shape_by_keyboard(editor, dataset):
    def low():
        editor.wait_until_saved()
        return [x[:2] for x in events_of(stacked_labels(dataset, "import-1")) if x[2] == "Low"][:-1]

    editor.press("ArrowLeft", "g", "Shift+ArrowRight", "g", "ArrowRight")  # start, end, and whole
    assert low() == [(1, 2.22)]
    editor.press(*"." * 15, "s")
    assert low() == [(1, 1.49), (1.51, 2.22)]
    editor.press(*"." * 5, "i", *"." * 10, "o")
    assert low() == [(1, 1.49), (2, 3)]
    editor.press("j", " ", "m")
    assert low() == [(1, 3)]
    editor.press("Escape", "n", " ", *"." * 50, "1", "a")
    assert [round(x) for x in stored(editor, dataset)[-1][:2]] in ([15, 15], [15, 16])


def test_every_change_of_shape_by_mouse(editor, dataset):
    editor.drag("Low", 1.5, 2)
    editor.click(AXIS, 2)
    editor.button("Split")
    assert stored(editor, dataset)[:2] == [(1.5, 2, "Low"), (2, 2.5, "Low")]
    editor.click(AXIS, 3)
    editor.button("End here")
    editor.click("Low", 1.75)
    editor.button("Merge")
    editor.drag(PICTURE, 4.5, 5)  # inside another
    editor.click("High", 5.5)
    editor.button("Reject", "Undo")
    assert stored(editor, dataset)[:3] == [(1.5, 3, "Low"), (4, 6, "High"), (4.5, 5, "Low")]
    editor.button("Nothing here")
    assert stored(editor, dataset) == [(10, 13, "Low")]


def test_a_verdict_covers_what_is_in_view(editor, dataset):
    editor.press("j", "ArrowDown")
    assert stored(editor, dataset)[-1] == (10, 13, "Low")
    editor.press("Control+z", "w", "Escape", "j", "ArrowDown")
    assert stored(editor, dataset)[-1] == (4, 6, "High")


def test_unsure_notes_links_and_queues_by_state(editor, page):
    editor.press("n", "t")
    page.keyboard.type("an owl? r <b>")
    editor.press("Enter", "u")
    editor.wait_until_saved()
    page.goto(f"{IN_ORDER}&state=With+a+note")
    expect(editor.place).to_have_text("Clip 1 of 1 (unsure) · 0 done")
    expect(page.get_by_label("Note", exact=True)).to_have_value("an owl? r <b>")
    page.wait_for_url("**#clip=long.wav&at=10")
    page.goto(
        f"{IN_ORDER}&dataset=long&class=High#clip=long.wav&at=20"
    )  # which is not in that queue
    expect(editor.place).to_contain_text("Clip 2 of 2")
    expect(page.locator(".editor .playhead")).to_have_text("20.00 s")


def test_two_tabs_never_overwrite_each_other_unseen(editor, dataset, page):
    tab = page.context.new_page()
    tab.route("**/api/history*", lambda route: route.abort())  # so that it does not learn in time
    tab.goto(IN_ORDER)
    other = EditorPage(tab, [])
    editor.press("ArrowUp")
    editor.wait_until_saved()
    other.press("ArrowDown")
    expect(other.page.locator(".clash")).to_contain_text("you rejected Low, 1.00 s to 2.00 s")
    editor.press("Escape")
    editor.drawn()
    expect(page.locator(".clash")).to_be_hidden()  # its own edit stands
    assert stored(other, dataset)[0] == (1, 2, "Low")
    other.button("Keep mine")
    assert stored(other, dataset)[0] == (4, 6, "High")
    page.bring_to_front()
    expect(editor.notice).to_contain_text("has just changed this clip")


def test_the_history_names_authors_and_reverts_any_edit(editor, dataset, page):
    editor.press("v")
    page.get_by_label("You are").fill("<i>A</i>")
    page.get_by_label("You are").blur()
    editor.press("ArrowDown", "ArrowDown")
    first = page.locator(".log tr", has_text="rejected Low, 1.00 s to 2.00 s")
    expect(first).to_contain_text("<i>A</i>")
    first.get_by_role("button", name="Revert").click()
    assert stored(editor, dataset) == [(1, 2, "Low"), (8, 13, "Low")]
    expect(page.get_by_role("row", name="High 0 1 0% 0")).to_be_visible()  # how often it was right
    first.get_by_role("button", name="Restore").click()
    assert stored(editor, dataset) == [(8, 13, "Low")]
    editor.press("h")
    expect(page.get_by_text("Split the event at the playhead")).to_be_visible()


def test_an_event_across_two_clips_stays_one_and_the_place_is_kept(editor, dataset):
    editor.press("Enter")
    expect(editor.selection).to_contain_text("Low, 10.00 to 13.00 s (the model")
    editor.press("Enter")
    assert stored(editor, dataset) == [(1, 2, "Low"), (4, 6, "High"), (8, 13, "Low")]
    editor.page.reload()
    expect(editor.place).to_have_text("Clip 3 of 3 · 2 done")


def test_a_clip_or_exactly_one_event_is_played(editor):
    editor.press(" ", " ")
    editor.click("High", 5)
    editor.press("y", "n")  # it goes on at half speed, and so does the next clip
    editor.page.wait_for_function("played.at(-1)[1] === 20")
    assert editor.page.evaluate("played")[:2] == [[0, 10, 10], [4, 2, 10]]


def test_a_new_class_is_only_text(editor, dataset):
    name = "<img src=x onerror=fail()>"
    editor.press("Escape")
    editor.pick(name)
    editor.classes.append(name)
    editor.drag(name, 3, 2)
    expect(editor.selection).to_contain_text(name)
    assert (2, 3, name) in stored(editor, dataset)


def test_edits_made_while_the_server_is_away_outlive_the_tab(editor, dataset, server):
    server.kill()
    editor.press("ArrowDown")
    editor.page.wait_for_timeout(1000)
    editor.press("ArrowUp")
    expect(editor.saving).to_have_text("2 waiting for the server")
    editor.page.goto("about:blank")
    server.start()
    editor.page.goto(IN_ORDER)
    editor.wait_for_clip()
    assert stored(editor, dataset) == [(4, 6, "High"), (8, 13, "Low")]
    assert edit_count(dataset) == 2


def test_a_missing_recording_is_named(page, dataset):
    (dataset.root / "long.wav").unlink()
    page.goto(IN_ORDER)
    expect(page.locator(".editor .problem")).to_contain_text("long.wav: the file is missing")


def test_confirming_imported_events_leaves_them_as_given(page, dataset, workspace, tmp_path):
    (tmp_path / "truth.txt").write_text("long.wav,1,5,Low\nlong.wav,2,3,Low\nlong.wav,8,13,Low")
    import_dataset(workspace, tmp_path / "long.wav", "long", tmp_path / "truth.txt", "partial")
    before = events_of(stacked_labels(dataset, "import-1"))
    page.goto(IN_ORDER)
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
    page.goto(IN_ORDER)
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


@pytest.fixture
def many(workspace, tmp_path):
    """Thirty clips, each with one guess of Low."""
    rows = [f"a.wav,{10 * n + 1},{10 * n + 2},Low,{0.5 + n / 100}" for n in range(30)]
    (tmp_path / "many.csv").write_text("\n".join([GUESSES.split()[0], "a.wav,5,6,High,1", *rows]))
    audio = write_tones(tmp_path / "a.wav", seconds=300, rate=8000)
    import_dataset(workspace, audio, "many", tmp_path / "many.csv")
    return open_dataset(workspace, "many")


def heard_in(dataset):
    heard = (x for x in stacked_labels(dataset) if x.present)
    return sorted((round(x.onset), x.name, x.is_tag) for x in heard)


def test_ten_clips_are_reviewed_without_the_mouse(page, many):
    page.add_init_script(LOG_SOUNDS)
    page.goto(IN_ORDER)
    editor = EditorPage(page, [])
    editor.press("ArrowUp", "ArrowDown", "Enter", "ArrowDown", "Enter", "1", "Enter", "x", "u")
    editor.pick("Owl")
    editor.press(*["Enter"] * 5)
    expect(editor.place).to_have_text("Clip 11 of 30 · 9 done")
    expect(page.locator(".pace")).to_contain_text("s a clip, about")
    editor.wait_until_saved()
    expected = [(1, "Low"), (21, "High"), (51, "Owl"), *((n, "Low") for n in (61, 71, 81, 91))]
    assert [x[:2] for x in heard_in(many)] == expected
    assert page.evaluate("played.filter(([, length]) => length === 10).length") == 10


def test_one_label_a_clip(page, many):
    page.goto(f"{IN_ORDER}&way=One+label+a+clip")
    editor = EditorPage(page, ["High", "Low"])
    editor.press("1", "x")
    editor.click("Low", -1)
    expect(editor.place).to_have_text("Clip 4 of 30 · 3 done")
    editor.wait_until_saved()
    assert heard_in(many) == [(0, "High", True), (20, "Low", True)]
    assert not [
        x
        for x in stacked_labels(many, "import-1")
        if x.name == "Low" and x.present and x.onset < 20
    ]


def test_the_grid_rejects_the_marked_and_accepts_the_rest(page, many):
    page.goto("/review?way=Grid&class=Low&order=Surest+first")
    grid = EditorPage(page, [])
    grid.press("ArrowRight", "x")
    page.locator(".cell button").nth(2).click()
    grid.press("Enter")
    expect(grid.place).to_have_text("Page 2 of 2 · 24 of 30 judged")
    grid.wait_until_saved()
    assert [x[0] for x in heard_in(many)] == [*range(61, 271, 10), 291]
    grid.press("Control+z")
    expect(grid.place).to_have_text("Page 1 of 2 · 0 of 30 judged")
    grid.wait_until_saved()
    assert not heard_in(many)


def test_the_editing_logic_by_itself(page):
    page.goto(f"{ASSETS_URL}/editor/editing.js")
    results = page.evaluate(
        """async () => {
        const editing = await import(location.href);
        const event = (onset, offset, kind = "predictions", name = "a") => (
          { name, onset, offset, kind });
        const after = (events, { marks }, exclusive) => editing.applied(events, marks, exclusive)
          .map((x) => `${x.name} ${x.onset}-${x.offset} ${x.kind[0]}`);
        const [one, two, extent] = [event(1, 3), event(5, 6), event(0, 10)];
        return [
          after([one, two], editing.reject(event(1.2, 2))),
          after([one, two], editing.merge([one, two], two)),
          after([one], editing.split(one, 2, 0.02)),
          editing.split(one, 3, 0.02),
          after([one], editing.move(one, -5, extent)),
          after([one], editing.resize(one, "onset", 9, extent)),
          after([event(1, 2, "corrections")], editing.draw(event(2, 4))),
          after([extent], editing.draw(event(2, 4, "", "b")), true),
          after([extent], editing.draw(event(2, 4, "", "b")), false),
          editing.finish([event(8, 12), event(2, 3, "truth", "b")], extent, ["a", "b"])
            .marks.map(String),
        ];
        }"""
    )
    assert results == [
        ["a 2-3 p", "a 5-6 p"],
        ["a 1-6 c"],
        ["a 1-1.99 c", "a 2.01-3 c"],
        None,
        ["a 0-2 c"],
        ["a 2.999-3 c"],
        ["a 1-4 c"],
        ["a 0-2 p", "b 2-4 c", "a 4-10 p"],
        ["a 0-10 p", "b 2-4 c"],
        ["a,0,10,false,false", "b,0,2,false,false", "b,3,10,false,false", "a,8,10,true,false"],
    ]
