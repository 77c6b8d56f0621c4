import io
import re
import zipfile

import pytest
from editor_page import EditorPage, go
from helpers import TINY, events_of, tiny, until, write_tones
from playwright.sync_api import expect

from core.datasets.importing import import_dataset
from core.jobs import queue
from core.recipes.prepare import prepare_run
from core.workspace.history import open_run

FIRST = "audio/train/unlabel_in_domain/unlabel_in_domain_00.wav"
LONG = 180_000


def train(page, role, **settings):
    page.get_by_role("tabpanel", name="Detector").get_by_text("More choices").click()
    typed = " ".join(f"{key}={value}" for key, value in (TINY | settings).items())
    page.get_by_label("Settings", exact=True).fill(typed)
    page.get_by_label("Settings", exact=True).press("Enter")
    page.get_by_role("button", name=f"Train a {role}").click()


def test_minutes_replace_the_steps_and_too_few_are_refused(page, dataset, workspace):
    page.goto("/train")
    form = page.get_by_role("tabpanel", name="Detector")
    form.get_by_role("spinbutton", name="Minutes").fill("0.1")
    page.keyboard.press("Enter")
    expect(form.get_by_role("spinbutton", name="Steps")).to_be_disabled()
    form.get_by_role("button", name="Train a teacher").click()
    expect(form.get_by_text("no time to train in 0.1 min")).to_be_visible(timeout=LONG)
    assert not workspace.runs_folder.exists()


def test_the_whole_loop(page, workspace, corpus):
    page.goto("/")
    page.get_by_role("button", name="Import recordings").click()
    page.get_by_label("Folder of recordings").fill(str(corpus))
    page.get_by_label("Name", exact=True).fill("tones")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("tones has 36 recordings")).to_be_visible()

    go(page, "Train")
    train(page, "teacher", steps=300, learning_rate=0.02, teacher_decay=0.9)
    expect(page.get_by_text("frame consistency")).to_be_visible(timeout=LONG)
    expect(page.get_by_text("Event F1")).to_be_visible(timeout=LONG)

    page.goto("/review?order=In+order+of+time")
    editor = EditorPage(page, ["High", "Low"])
    expect(editor.selection).to_contain_text("Low")
    expect(editor.selection).to_contain_text("the model's")
    editor.press("ArrowDown", "ArrowUp")  # reject the low tone, and accept the high one
    editor.drag("Low", 3.5, 4.5)
    editor.press("Enter")
    expect(editor.place).to_have_text("Clip 2 of 12 · 1 done")
    editor.wait_until_saved()

    expect(editor.notice).to_contain_text("Shading: its score")
    expect(page.get_by_role("row", name="High 1 0 100% 0")).to_be_visible()

    page.get_by_role("button", name="Retrain with my corrections").click()
    expect(page.get_by_text(re.compile(r"run-1: [\d.]+%")).first).to_be_visible(timeout=LONG)
    expect(editor.place).to_contain_text("Clip 2 of 12")
    targets = open_run(workspace, "run-2").read_labels("targets")
    drawn, accepted = events_of(x for x in targets if x.timeline == FIRST)
    assert drawn == pytest.approx((3.5, 4.5, "Low"), abs=0.03)
    assert accepted[2] == "High"
    assert {x.kind for x in targets if x.timeline == FIRST} == {"corrections"}
    assert {x.kind for x in targets if x.timeline == FIRST.replace("00", "01")} == {"predictions"}

    go(page, "Results")
    for text in ("(missed)", "(spurious)", "Per class", "run-1"):
        expect(page.get_by_text(text).first).to_be_visible()
    go(page, "Domain gap")
    expect(page.get_by_text("t-SNE silhouette")).to_be_visible()
    expect(page.locator(".scatterlayer .point")).to_have_count(12)

    go(page, "Data")
    page.get_by_role("tab", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="As DCASE").click()
    archive = zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes()))
    assert f"{FIRST}\t{drawn[0]}\t{drawn[1]}\tLow" in archive.read("labels.tsv").decode()


def test_one_click_makes_a_demo_with_a_gap_that_outlives_the_server(page, server, workspace):
    page.goto("/")
    page.get_by_role("button", name="Load the demo").click()
    expect(page.get_by_text("This audio is simulated")).to_be_visible(timeout=LONG)
    expect(page.get_by_text("s left")).to_be_visible(timeout=LONG)
    server.kill()
    run = open_run(workspace, "run-1")
    assert queue.wait(run).state == "done"
    metrics = run.read("results")["metrics"]
    assert metrics["event_f1"] > 0.3
    assert metrics["silhouette_raw"] > 0.1
    server.start()
    page.reload()
    page.get_by_role("button", name="Review its labels").click()
    expect(page.locator(".editor .notice")).to_contain_text("Shading: its score")


def test_a_run_is_cancelled_and_resumed_from_the_page(page, dataset):
    run = prepare_run(dataset, tiny(steps=10**6))
    queue.submit(run)
    page.goto("/train")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("cancelled")).to_be_visible()
    page.get_by_role("button", name="Resume").click()
    until(lambda: run.status().state == "running")


def test_empty_pages_and_bad_input_say_what_to_do(page, workspace, tmp_path):
    for name in ("train", "review", "results", "domain_gap"):
        page.goto(f"/{name}")
        expect(page.get_by_text("There are no recordings yet")).to_be_visible()
    go(page, "Data")
    page.get_by_label("Folder of recordings").fill(str(tmp_path / "nowhere"))
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("There is no file or folder at")).to_contain_text("nowhere")

    name = "<b>*a*</b> :red[b] www.example.org $c$ ->"
    import_dataset(workspace, write_tones(tmp_path / "a.wav"), name)
    go(page, "Train")
    page.get_by_role("tab", name="Detector").click()
    page.get_by_role("button", name="Train a teacher").click()
    error = page.get_by_test_id("stAlertContentError")
    assert f"Dataset {name} has no labels" in error.inner_text().replace("\u2060", "")
    expect(error.locator("a")).to_have_count(0)
    go(page, "Results")
    expect(page.get_by_text("No run on this dataset has finished")).to_be_visible()
