"""A browser, and `handrail serve` in a process of its own. Without a browser, the tests fail."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from web.visiting import make_workspace

PROJECT = Path(__file__).resolve().parents[2] / "project"
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def serving(folder, port=0, stop=signal.SIGTERM):
    """Gives the link. The server must stop cleanly, having complained of nothing."""
    with subprocess.Popen(
        [sys.executable, "-m", "handrail", "serve", folder, "--no-browser", "--port", str(port)],
        env=os.environ | {"PYTHONPATH": str(PROJECT), "PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        try:
            link = next((line.split()[-1] for line in server.stdout if "http://" in line), None)
            assert link, server.stderr.read()
            yield link
        finally:
            server.send_signal(stop)
        assert (server.stderr.read(), server.wait()) == ("", 0)


@pytest.fixture(name="workspace", scope="module")
def workspace_fixture(tmp_path_factory):
    return make_workspace(tmp_path_factory.mktemp("learner"))


@pytest.fixture(name="link", scope="module")
def link_fixture(workspace):
    with serving(workspace.root) as link:
        yield link


@pytest.fixture(name="browser", scope="module")
def browser_fixture():
    launch = _firefox if os.environ.get("HANDRAIL_TEST_BROWSER") == "firefox" else _chromium
    with sync_playwright() as playwright:
        yield launch(playwright)


def _chromium(playwright):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "These tests need Chromium on PATH. On Debian, run: apt-get install chromium"
    as_root = os.name == "posix" and os.geteuid() == 0
    flags = ["--disable-background-networking", *(["--no-sandbox"] if as_root else [])]
    return playwright.chromium.launch(executable_path=program, args=flags)


def _firefox(playwright):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "These tests need Firefox on PATH. On Debian, run: apt-get install firefox-esr"
    # This channel drives an ordinary Firefox. The default needs Playwright's own build.
    return playwright.firefox.launch(channel="moz-firefox", executable_path=program)


@pytest.fixture(name="page")
def page_fixture(browser):
    """Fails the test on a script's error, a breach of the policy or a request to elsewhere."""
    page, faults = browser.new_page(), []

    def note(fault, is_one=True):
        if is_one:
            faults.append(fault)

    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: note(error))
    page.on("console", lambda said: note(said.text, "Content Security Policy" in said.text))
    page.on("request", lambda sent: note(sent.url, not sent.url.startswith("http://127.0.0.1:")))
    yield page
    page.close()
    assert faults == []


def visit(page, link, path):
    page.goto(urljoin(link, f"{path}?{urlsplit(link).query}"))


def fits_a_phone(page):
    size = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 740})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size(size)
    return width <= 360
