import random
import sys

import pytest
from playwright.sync_api import expect

from tests.accessibility import faults
from tests.browsing import LONG, PHONE, await_result, choose, download, go_to, press, settle, tap
from tests.serving import free_port, started


def test_the_check_finds_a_fault(new_page):
    page = new_page()
    page.set_content(r'<html lang="en"><title>t</title><img src="data:,"><input aria-label="a\.">')
    assert [fault.split(":")[0] for fault in faults(page)] == ["image-alt", "backslash"]


@pytest.mark.usefixtures("one_split")
def test_a_study_from_home_to_its_report(server, new_page, tmp_path):
    page = new_page(color_scheme="dark")
    page.goto(server.url)
    page.get_by_role("button", name="Import a saved study").wait_for(timeout=LONG)
    pictures = page.get_by_role("img", name="from simulated data")
    expect(pictures).to_have_count(4)
    settle(page)
    assert pictures.evaluate_all("all => all.map(one => one.naturalWidth > 0)") == [True] * 4
    assert faults(page) == []

    page.locator(".st-key-study-blood").get_by_role("button").click()
    await_result(page)
    expect(page.get_by_text("Simulated data, not real cases")).to_be_visible()
    for tab in page.get_by_role("tab").all_inner_texts():
        press(page, tab, "tab")
        assert faults(page) == [], tab
    page.emulate_media(color_scheme="light")
    for step in ("Data", "Explore", "Predict"):
        go_to(page, step)
        assert faults(page) == [], step
    page.frame_locator("iframe").get_by_role("button", name="Handover").wait_for()
    assert faults(page.frames[1]) == []

    go_to(page, "Export")
    assert faults(page) == []
    assert download(page, "As a Word file").startswith(b"PK")
    (tmp_path / "report.html").write_bytes(download(page, "Download the report"))
    page.goto((tmp_path / "report.html").as_uri())
    assert faults(page) == []

    page.emulate_media(media="print")
    blocks = page.locator(".picture, .bedside-row, .sheet.short")
    assert max(blocks.evaluate_all("all => all.map(one => one.offsetHeight)")) < 1000  # a page
    cells = page.locator(".sheet, th, td")
    assert not any(cells.evaluate_all("all => all.map(one => one.scrollWidth > one.clientWidth)"))


def test_an_embedded_form_scrolls_with_the_page_and_keeps_its_result_in_sight(server, new_page):
    page = new_page(**PHONE)
    page.goto(f"{server.url}/forms")
    choose(page, "Form", "Practice form (simulated, not for patients)")
    form = page.frame_locator("iframe")
    tap(form, "Tender abdomen", "Present")
    page.wait_for_timeout(300)
    assert form.locator("html").evaluate("form => form.scrollHeight <= innerHeight + 1")
    assert faults(page.frames[1]) == []

    form.get_by_role("button", name="Handover").click()
    for part in (form.get_by_role("heading", name="Handover"), form.locator("#figures")):
        expect(part).to_be_in_viewport()
    result = form.locator("#result").bounding_box()
    heading = form.get_by_role("heading", name="Handover").bounding_box()
    assert heading["y"] >= result["y"] + result["height"] - 1
    form.get_by_role("button", name="New patient").click()
    expect(form.get_by_role("heading", level=1)).to_be_in_viewport()


MARKUP = [
    *("![a](/a.png)", "[a](b)", "[a]: b", "[x] a", "[^1]", "<b>", "<!--", "<1+@b.co>", "&amp;"),
    *("www.a.co", "http://a.co", "a@b.co", ":red[a]", ":smile:", ":+1:", ":100:", ":a{b}", "::a"),
    *(":material/home:", "10:30", "->", "<=", "--", "---", "# ", "1. ", "- ", "+ ", "> ", "```"),
    *"*_`~$\\[](){}<>|#!:&-=.1aé ",
]


def test_any_text_reads_as_it_was_typed(new_page, tmp_path):
    choose = random.Random(0).choices
    texts = MARKUP + ["".join(choose(MARKUP, k=2 + at % 5)) for at in range(400)]
    texts = [" ".join(text.split()) for text in texts if text.strip()]
    (tmp_path / "app.py").write_text(
        "import streamlit as st\nfrom core.ui.text import escaped\n"
        f"for text in {texts!a}: st.markdown(escaped(text))"
    )
    port = free_port()
    options = [f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"]
    options.append("--browser.gatherUsageStats=false")
    command = [sys.executable, "-m", "streamlit", "run", "app.py", *options]
    with started(command, port, tmp_path) as app:
        page = new_page()
        page.goto(app.url)
        shown = page.get_by_test_id("stMarkdownContainer")
        expect(shown).to_have_count(len(texts), timeout=LONG)
        settle(page)
        read = [text.replace("\u2060", "") for text in shown.all_text_contents()]
        assert [pair for pair in zip(texts, read, strict=True) if pair[0] != pair[1]] == []
        assert shown.locator(":scope > :not(p), p > *").count() == 0
