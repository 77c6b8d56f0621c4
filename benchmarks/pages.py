"""Times the app in a real browser: the first page, the demo and each other page.

With --workspace, it times the pages on a copy of that workspace and leaves out the demo.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

from commands import EARMARK, fresh_workspace
from playwright.sync_api import Page, sync_playwright

READY = {
    "Data": "text=Export labels as DCASE",
    "Train": "text=It took",
    "Results": ".heatmaplayer image",
    "Domain gap": ".scatterlayer .point",
    "Review": ".editor[aria-busy=false]",
}


def since(start: float) -> float:
    return round(time.perf_counter() - start, 2)


def first_page(page: Page, port: int) -> None:
    while True:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.02)
    page.goto(f"http://127.0.0.1:{port}", wait_until="commit")
    page.wait_for_function("document.body?.innerText.match(/Load the demo|Next step/)")


def demo(page: Page) -> None:
    page.get_by_role("button", name="Load the demo").click()
    page.get_by_role("button", name="Review its labels").click(timeout=600_000)
    page.wait_for_selector(READY["Review"])


def sliders(page: Page) -> dict[str, float]:
    """From a key on a slider to a new headline score."""
    times, score = {}, page.get_by_test_id("stMetricValue").first
    for name, index in (("threshold_slider_s", 0), ("median_slider_s", 2)):
        time.sleep(2)
        before, start = score.inner_text(), time.perf_counter()
        page.get_by_role("slider").nth(index).press("ArrowRight")
        while score.inner_text() == before and since(start) < 10:
            time.sleep(0.01)
        times[name] = since(start)
    return times


def other_pages(page: Page) -> dict[str, float]:
    times = {}
    for title, selector in READY.items():
        start = time.perf_counter()
        page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        page.get_by_role("heading", name=title, exact=True).wait_for()
        page.wait_for_selector(selector, state="attached")
        times[f"{title.lower().replace(' ', '_')}_s"] = since(start)
        if title == "Results":
            times |= sliders(page)
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", type=Path)
    parser.add_argument("--port", type=int, default=8599)
    arguments = parser.parse_args()
    with fresh_workspace() as folder, sync_playwright() as playwright:
        if arguments.workspace:
            without_cache = shutil.ignore_patterns("features")
            shutil.copytree(arguments.workspace, folder / "workspace", ignore=without_cache)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        server = subprocess.Popen(
            [EARMARK, "app", f"--port={arguments.port}"],
            env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"},
            stdout=subprocess.DEVNULL,
        )
        try:
            first_page(page, arguments.port)
            result = {"first_page_s": since(start)}
            if not arguments.workspace:
                start = time.perf_counter()
                demo(page)
                result["demo_s"] = since(start)
            print(json.dumps(result | other_pages(page)))
        finally:
            server.terminate()
