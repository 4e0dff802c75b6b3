"""Retake docs/console.png: the example mailbox after its first training. Needs Chromium.

python -m scripts.take_screenshot
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.server import Server

ROOT = Path(__file__).parents[1]
USER = "alice@example.org"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, sync_playwright() as p:
        server.cli("import", ROOT / "examples" / "mailbox.mbox", "--user", USER)
        server.api.train()
        chromium = shutil.which("chromium")
        browser = p.chromium.launch(executable_path=chromium, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 1120, "height": 985})
        page.goto(f"{server.url}/users/{USER}")
        page.get_by_label("API key").fill(server.key)
        page.keyboard.press("Enter")
        page.wait_for_url(f"{server.url}/users/{USER}")
        page.screenshot(path=ROOT / "docs" / "console.png")


if __name__ == "__main__":
    main()
