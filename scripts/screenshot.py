"""Takes the README's picture of the page, in the system's Chromium.

Usage: python scripts/screenshot.py [MODEL [FILE]]
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "page.png"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium() -> Iterator[Browser]:
    """A browser that resolves no names. Its sandbox is on unless this is root, for whom it cannot start."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE, chromium_sandbox=os.geteuid() != 0)


@contextmanager
def serving(model: str | Path) -> Iterator[str]:
    """The address of `casetag serve` on a free port. It is an error if it logs anything more, as a crash would."""
    command = [sys.executable, "-m", "casetag", "serve", str(model), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr is not None
        try:
            if " at http://127.0.0.1:" not in (greeting := server.stderr.readline()):
                raise RuntimeError(greeting + server.stderr.read())
            yield greeting.split()[-1]
        finally:
            server.terminate()
        if log := server.stderr.read():
            raise RuntimeError(log)


def main(model: str = "en", picture: str | Path = PICTURE) -> None:
    with serving(model) as url, chromium() as browser:
        page = browser.new_page(viewport={"width": 920, "height": 400}, device_scale_factor=1.5)
        page.goto(url)
        page.get_by_role("button", name="subtitles").click()
        page.get_by_label("polished").check()
        page.wait_for_selector("main:not([data-stale]) .turn")
        page.mouse.move(0, 0)
        page.screenshot(path=picture, full_page=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
