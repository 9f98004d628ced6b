"""Draws docs/dashboard.png from an invented project. Needs Chromium.

python -m scripts.dashboard_screenshot
"""

import shutil

from playwright.sync_api import sync_playwright

import hardwon
from benchmarks import bench
from hardwon.dashboard.server import serving
from scripts import sample_store

SIZE = {"width": 1280, "height": 860}


def main():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with bench.scratch(HARDWON_PERSON="dev", HARDWON_MACHINE="laptop") as folder, hardwon.open() as memory:
        sample_store.fill(memory, project := folder / "code" / "storefront")
        sample_store.leave_running(memory, project)
        with serving(memory, project=project) as access, sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium).new_page(viewport=SIZE)
            page.goto(access.url)
            page.screenshot(path=bench.ROOT / "docs" / "dashboard.png")


if __name__ == "__main__":
    main()
