import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import BRIEF_SERVER, bedside, launch_chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(needs):
    needs("chromium")
    with sync_playwright() as playwright:
        # A page does not live long enough to repay the last stage of compiling its scripts.
        thrifty = "--js-flags=--max-opt=2 --single-threaded-gc --min-semi-space-size=32"
        yield launch_chromium(playwright, thrifty)


@pytest.fixture
def new_page(browser):
    """Opens a new browser. The test fails if any of them throws, or asks for anything outside."""
    contexts, faults = [], []

    def check(request):
        url = urlsplit(request.url)
        if url.scheme.startswith(("http", "ws")) and url.hostname != "127.0.0.1":
            faults.append(request.url)

    def new_page(**options):
        # Without a graphics card, Streamlit's animations keep a core busy while a test waits.
        usual = {"viewport": {"width": 1280, "height": 900}, "reduced_motion": "reduce"}
        contexts.append(browser.new_context(**usual | options))
        contexts[-1].on("request", check)
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        # A request that the policy stopped never starts, but it was still attempted.
        page.on(
            "console",
            lambda message: (
                "Content Security Policy" in message.text and faults.append(message.text)
            ),
        )
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def _running_server(tmp_path_factory):
    cores = {"LOKY_MAX_CPU_COUNT": "2", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with bedside(tmp_path_factory.mktemp("server"), program=BRIEF_SERVER, **cores) as running:
        yield running


@pytest.fixture(scope="module")
def server(_running_server):
    """One for all the files, since it takes long to warm up. Each file finds nothing saved."""
    yield _running_server
    shutil.rmtree(_running_server.log.parent / "home", ignore_errors=True)
    assert "message withheld" not in _running_server.log.read_text()


@pytest.fixture
def one_split(one_split, server):
    """In the server too."""
    (switch := server.log.parent / "one-split").touch()
    yield
    switch.unlink()
