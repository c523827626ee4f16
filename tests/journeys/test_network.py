"""The picture of the network, an expert's rules, and an expert's own network."""

import re

import numpy as np
import pyagrum
import pytest
from playwright.sync_api import expect

from benchmarks.networks import sample
from core.networks.files import read_network
from core.networks.inference import marginals
from core.studies.pelvic.drawing import draw_network
from core.views.downloads import as_csv_file
from core.views.templates import asset
from tests.browsing import (
    LONG,
    await_result,
    choose,
    download,
    fit,
    go_to,
    press,
    settle,
    tap,
    upload,
)
from tests.serving import wait_for

LAPTOP = {"viewport": {"width": 1280, "height": 800}}
SIGNS = ("CVP", "PCWP", "CO", "BP", "FIO2", "VENTALV", "PVSAT")


def bar(page, name):
    return page.get_by_role("button", name=re.compile(f"^{name},", re.I))


def node(page, name):
    return page.get_by_role("button", name=re.compile(f"^Table of {name}$", re.I))


def arc(page, title):
    return page.locator("svg.network .arc", has_text=re.compile(title, re.I))


def type_into(page, grid, column, text):
    """The grid is a canvas, and ignores a click that comes before the pointer has settled."""
    cell = grid.get_by_test_id(f"glide-cell-{column}-0")
    point = {"x": (column + 0.5) * grid.bounding_box()["width"] / 2, "y": 52}

    def is_selected():
        grid.hover(position=point)
        settle(page)
        grid.click(position=point)
        page.wait_for_timeout(1000)
        return cell.get_attribute("aria-selected") == "true"

    wait_for(is_selected)
    if not page.locator(".gdg-input").count():
        page.keyboard.press("Enter")
    page.locator(".gdg-input").fill(text)
    settle(page)
    page.keyboard.press("Enter")
    expect(cell).to_have_text(text)
    settle(page)


@pytest.fixture(scope="module")
def alarm(shared):
    return read_network("alarm.bif", (shared / "data/signs/alarm.bif").read_bytes())


def test_the_browser_works_out_what_the_server_would(new_page, alarm):
    page, number = new_page(offline=True, **LAPTOP), alarm.names.index
    target = number("INTUBATION")
    safe = set(alarm.names) - {"VENTTUBE"}
    script = f'<script type="module">{asset("report/report.js")}</script>'
    page.set_content(f"{draw_network(alarm, target, safe=list(safe))}{script}")
    expect(page.locator(".node:visible")).to_have_count(9)
    page.get_by_label("Only the class's neighbourhood").uncheck()
    drawn = page.locator("svg.network")
    assert drawn.bounding_box()["width"] > 0.75 * int(drawn.get_attribute("width"))
    page.get_by_label("Only the class's neighbourhood").check()
    page.get_by_label("Find a node").select_option(label="SAO2")
    expect(page.locator(".node:visible")).to_have_count(37)
    expect(bar(page, "SAO2: LOW")).to_be_in_viewport()
    bar(page, "SAO2: LOW").click()
    bar(page, "PRESS: LOW").click()
    expect(page.locator(".arc.lit")).to_have_count(3)

    evidence = {number("SAO2"): 0, number("PRESS"): 1}
    before, now = marginals(alarm, {}), marginals(alarm, evidence)
    for at in range(37):
        bars = page.locator(f'[data-node="{at}"] .share')
        widths = np.array(bars.evaluate_all("bars => bars.map(bar => bar.width.baseVal.value)"))
        assert widths / widths.sum() == pytest.approx(now[at], abs=0.002)
    moved = round(100 * (before[target][1] - now[target][1]))
    expect(bar(page, "INTUBATION: ESOPHAGEAL").locator(".moved")).to_have_text(f"−{moved}")
    without = marginals(alarm, {number("SAO2"): 0})
    effect = round(100 * (now[target][0] - without[target][0]))
    expect(page.locator(".notes .row", has_text="PRESS: LOW")).to_contain_text(f"+{effect}")

    def bits(sign):
        rows = [marginals(alarm, evidence | {sign: s})[target] for s in range(len(now[sign]))]
        return sum(
            p * row @ np.log2(row / now[target]) for p, row in zip(now[sign], rows, strict=True)
        )

    best, second, *_ = sorted(set(range(37)) - {target, *evidence}, key=bits, reverse=True)
    assert alarm.names[best] not in safe
    expect(page.locator(".notes .row", has_text="bits").first).to_have_text(
        f"{alarm.names[second]}{bits(second):.2f} bits"
    )

    for finding in ("FIO2: LOW", "VENTALV: ZERO", "PVSAT: HIGH"):
        bar(page, finding).click()
    expect(page.get_by_role("status")).to_contain_text("cannot occur together")
    page.get_by_role("button", name="Take back PVSAT").click()
    expect(page.get_by_role("status")).to_contain_text("ESOPHAGEAL")


@pytest.mark.usefixtures("one_split")
def test_evidence_rules_and_a_live_report(server, new_page, shared, tmp_path):
    page = new_page(**LAPTOP)
    fit(page, f"{server.url}/pelvic", shared / "data/signs/primary_tumor_7_sites.csv")
    expect(page.locator("svg.network .node")).to_have_count(18)
    expect(page.get_by_text("Arrows are not causes")).to_be_attached()
    expect(bar(page, "class: breast")).to_have_attribute("aria-label", re.compile(", 10%"))
    bar(page, "axillar: yes").press("Enter")
    likely = re.compile(r"[5-9]\d%")
    expect(bar(page, "class: breast")).to_have_attribute("aria-label", likely)
    for _ in range(3):
        page.get_by_role("button", name="Zoom in").click()
    page.locator(".state").last.scroll_into_view_if_needed()
    expect(page.locator(".classes .row", has_text="breast")).to_be_in_viewport()
    page.get_by_role("button", name="Fit", exact=True).click()
    node(page, "axillar").click()
    expect(page.get_by_role("dialog").get_by_role("columnheader", name="P(yes)")).to_be_visible()
    page.keyboard.press("Escape")
    assert download(page, "as PNG").startswith(b"\x89PNG")
    assert b"data-live" not in download(page, "as SVG")

    press(page, "Edit arcs")
    node(page, "brain").click()
    node(page, "skin").click()
    expect(page.locator(".arc.added")).to_have_count(1)
    arc(page, "class → axillar").locator(".tip").click()
    press(page, "Reverse")
    expect(page.locator(".arc.added")).to_have_count(2)
    arc(page, "class → neck").locator(".tip").click()
    press(page, "Remove")
    expect(page.locator(".arc.removed")).to_have_count(2)
    press(page, "Edit arcs")
    page.get_by_text("Tiers and arcs").click()
    for tier, column in (("Tier 1", "age"), ("Tier 2", "class")):
        choose(page, tier, column)
        page.keyboard.press("Escape")
    press(page, "Run with these rules")
    expect(arc(page, "brain → skin: required")).to_have_count(1, timeout=LONG)
    expect(arc(page, "axillar → class: required")).to_have_count(1)
    expect(arc(page, "class → (neck|age)")).to_have_count(0)

    go_to(page, "Export")
    (tmp_path / "network.bif").write_bytes(download(page, "Download BIF"))
    assert pyagrum.loadBN(str(tmp_path / "network.bif")).existsArc("brain", "skin")
    (tmp_path / "report.html").write_bytes(download(page, re.compile("report|HTML")))
    report = new_page(offline=True)
    report.goto((tmp_path / "report.html").as_uri())
    expect(report.get_by_text("Required arcs: brain → skin; axillar → class.")).to_be_visible()
    bar(report, "axillar: yes").click()
    expect(bar(report, "class: breast")).to_have_attribute("aria-label", likely)


@pytest.mark.usefixtures("one_split")
def test_an_experts_network_without_a_table_and_then_on_one(server, new_page, shared):
    page, file = new_page(**LAPTOP), shared / "data/signs/alarm.bif"
    page.goto(f"{server.url}/pelvic")
    page.get_by_text("Open an expert's network").click()
    settle(page)
    upload(page, ("notes.txt", b"no network"), nth=1)
    expect(page.get_by_role("alert")).to_contain_text("is not a network")
    upload(page, file, nth=1)
    expect(page.get_by_text("37 nodes and 46 arcs")).to_be_visible(timeout=LONG)
    choose(page, "Class: the node", "HYPOVOLEMIA")
    expect(bar(page, "HYPOVOLEMIA: TRUE")).to_have_attribute("aria-label", re.compile("20%"))
    suggestions = page.locator(".notes .row", has_text="bits")
    expect(suggestions).to_have_count(0)
    choose(page, "Nodes that are safe", "CVP")
    page.keyboard.press("Escape")
    expect(suggestions).to_have_text([re.compile("^CVP")])

    node(page, "HYPOVOLEMIA").click()
    grid = page.get_by_role("dialog").get_by_test_id("stDataFrame")
    type_into(page, grid, 0, "90")
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    settle(page)
    node(page, "HYPOVOLEMIA").click()
    expect(grid.get_by_test_id("glide-cell-0-0")).to_have_text("20")
    type_into(page, grid, 0, "30")
    press(page, "Save the table")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("add up to")
    type_into(page, grid, 1, "70")
    press(page, "Save the table")
    expect(bar(page, "HYPOVOLEMIA: TRUE")).to_have_attribute("aria-label", re.compile("30%"))
    edited = read_network("edited", download(page, "Download Hugin"))
    assert edited.families[edited.names.index("HYPOVOLEMIA")].table.tolist() == [0.3, 0.7]

    truth = pyagrum.loadBN(str(file))
    frame = sample(truth, 300, 0)[[*SIGNS, "HYPOVOLEMIA"]]
    frame = frame.apply(lambda column: column.map(truth.variable(column.name).label))
    upload(page, ("patients.csv", as_csv_file(frame)))
    page.get_by_text("Update its tables from these patients").click()
    settle(page)
    press(page, "Run the study")
    await_result(page)
    expect(page.get_by_text("beats the base rate").first).to_be_visible()
    expect(page.get_by_text("The expert's network, with its tables updated")).to_be_attached()
    go_to(page, "Predict")
    form = page.frame_locator("iframe")
    tap(form, "CVP", "HIGH")
    expect(form.locator("#figures")).to_contain_text(re.compile(r"HYPOVOLEMIA[6-8]\d%"))
    for sign, state in (("FIO2", "LOW"), ("VENTALV", "ZERO"), ("PVSAT", "HIGH")):
        tap(form, sign, state)
    expect(form.locator("#figures")).to_contain_text("impossible together")
    expect(form.locator("#handover")).to_contain_text(re.compile("PVSAT: HIGH.*impossible", re.S))
