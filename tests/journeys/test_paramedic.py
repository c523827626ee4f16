import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from core.data import read_table
from core.networks.inference import average_posterior, posteriors
from core.storage.publication import Action, Publication
from core.studies.form_page import form_page
from core.studies.model_store import ModelStore
from core.views.downloads import as_csv_file
from tests.browsing import (
    PHONE,
    choose,
    download,
    fit,
    go_to,
    press,
    settle,
    tap,
    upload,
    with_imports,
)
from tests.helpers import as_if_real, run
from tests.serving import bedside, free_port


def test_from_upload_to_the_handover(new_page, tmp_path):
    port, researcher = free_port(), new_page()
    with bedside(tmp_path, port=port) as server:
        researcher.goto(f"{server.url}/forms")
        expect(researcher.get_by_text("No model has been published yet")).to_be_visible()
        choose(researcher, "Form", "Practice form (simulated, not for patients)")
        expect(researcher.frame_locator("iframe").locator("#handover")).to_contain_text(
            "PRACTICE ONLY"
        )

        fit(researcher, f"{server.url}/pelvic", ("registry.csv", as_csv_file(as_if_real("pelvic"))))
        go_to(researcher, "Export")
        press(researcher, "Save the model")
        press(researcher, "Go to the saved models", "link")
        press(researcher, "Publish")
        researcher.get_by_label("Whom is this model for?").fill("Adults after blunt trauma")
        expect(researcher.get_by_text("can be as rare as one")).to_be_visible()
        researcher.get_by_text("Actions at a threshold").click()
        expect(researcher.get_by_text("May be suggested: Tender hip;")).to_be_visible()
        researcher.get_by_label("Title", exact=True).press("Enter")
        settle(researcher)
        assert not ModelStore().published()
        researcher.get_by_label("Action for C").fill("Call ahead")
        press(researcher, "Publish the form")
        expect(researcher.get_by_text("Choose a threshold for the action")).to_be_visible()
        researcher.get_by_role("combobox", name="Threshold for C").fill("40% or above")
        researcher.get_by_role("option", name=re.compile("^40% or above")).click()
        press(researcher, "Publish the form")
        expect(researcher.get_by_alt_text("QR code")).to_be_visible()
        link = researcher.locator("code", has_text="/form/").inner_text()
        assert len(download(researcher, "Offline form")) < 100_000
        press(researcher, "Score a file")
        upload(researcher, ("new.csv", as_csv_file(as_if_real("pelvic", seed=1).head(60))))
        expect(researcher.get_by_role("heading", name="External validation")).to_be_visible()

    phone = new_page(**PHONE, permissions=["clipboard-read", "clipboard-write"])
    with bedside(tmp_path, port=port):
        phone.goto(link)
        expect(phone.get_by_text("Adults after blunt trauma")).to_be_visible()
        for sign, answer in (
            ("Tender abdomen", "Present"),
            ("Head injury", "Absent"),
            ("Grazed skin", "Present"),
        ):
            tap(phone, sign, answer)
            expect(phone.locator("#figures")).to_be_in_viewport(ratio=1)
        boxes = [
            target.bounding_box() for target in phone.locator("input:visible, button:visible").all()
        ]
        assert min(min(box["width"], box["height"]) for box in boxes) >= 44
        phone.get_by_role("button", name="Copy").click()
        expect(phone.get_by_text("Copied")).to_be_visible()
        handover = phone.evaluate("navigator.clipboard.readText()")
        for told in (
            "Entered ",
            "ACTION: Call ahead",
            "Tender abdomen: present",
            "Head injury: absent",
            "Not assessed: Tender lower back",
            "C: unstable",
            "Model: Pelvic",
        ):
            assert told in handover
        expect(phone.locator("#about")).to_contain_text("of 9 type A. Under 20 patients")
        expect(phone.get_by_text("Kept on this device")).to_be_visible()

    phone.reload()  # with the server stopped
    expect(phone.locator("#handover")).to_have_text(handover)
    with bedside(tmp_path, port=port):
        researcher.reload()
        press(researcher, "Withdraw")
        expect(researcher.get_by_text("Offline copies live on")).to_be_visible()
        phone.reload()
        expect(phone.get_by_text("has been withdrawn")).to_be_visible()
    assert ModelStore().contents()[0]  # withdrawn, and still saved


def open_offline(page, model, tmp_path, actions=()):
    (tmp_path / "form.html").write_text(
        form_page(model, Publication(audience="Adults", actions=actions), as_file=True), "utf-8"
    )
    page.goto((tmp_path / "form.html").as_uri())


def next_sign(networks, row, allowed):
    """The sign of most mutual information with the class, from the server's sums."""
    target, bits = len(row) - 1, {}
    for sign in allowed:
        states = np.tile(row, (networks[0].n_states[sign], 1))
        states[:, sign] = np.arange(len(states))
        pairs = zip(
            posteriors(networks, row[None], sign), posteriors(networks, states, target), strict=True
        )
        joint = np.mean([of_sign.T * of_class for of_sign, of_class in pairs], axis=0)
        bits[sign] = (joint * np.log2(joint / joint.sum(0) / joint.sum(1, keepdims=True))).sum()
    return max(bits, key=bits.get) if max(bits.values(), default=0) > 0.001 else None


@pytest.mark.parametrize("table", ["pelvic", "dermatology"])
def test_the_offline_file_equals_the_server(new_page, tmp_path, request, table):
    if table == "pelvic":
        model = request.getfixturevalue("pelvic_model")
    else:
        data = (request.getfixturevalue("shared") / "data/signs/dermatology.arff").read_bytes()
        skin = read_table(data)
        model = run("pelvic", skin, networks=8, safe_signs=skin.names[:20]).to_model("m")
    page, networks = new_page(offline=True), model.fitted.networks
    open_offline(page, model, tmp_path)
    random, sizes = np.random.default_rng(0), networks[0].n_states
    codes = random.integers(0, sizes, (200, len(sizes)))
    codes[random.random(codes.shape) < random.random((200, 1))] = -1
    codes[:, -1] = -1
    findings = [
        {str(node): int(state) for node, state in enumerate(row) if state >= 0} for row in codes
    ]

    inference = {"inference.js": "SOLVER, chances, mostInformative, safeToCheck"}
    each = "sets => sets.map(findings => chances(findings).map(each => each.chance))"
    found = page.evaluate(with_imports(inference, each), findings)
    assert np.array(found) == pytest.approx(
        average_posterior(networks, codes, len(sizes) - 1), abs=1e-9
    )
    best = "f => mostInformative(safeToCheck(f).map(s => [s, SOLVER.information(f, s)]))"
    suggested = page.evaluate(with_imports(inference, f"sets => sets.map({best})"), findings)
    safe = [at for at, v in enumerate(model.variables) if v.name not in model.never_suggest]
    if table == "dermatology":
        safe = [at for at in safe if model.variables[at].name in (*skin.names[:20], "Age")]
    assert len(safe) == {"pelvic": 12, "dermatology": 21}[table]
    assert set(suggested) <= {*safe, None}
    page.set_viewport_size(PHONE["viewport"])
    page.reload()
    assert ("3 more classes" in page.locator("#figures").inner_text()) == (table == "dermatology")
    assert suggested[:12] == [
        next_sign(networks, row, [s for s in safe if row[s] < 0]) for row in codes[:12]
    ]


def test_findings_outlast_a_screen_lock_and_show_their_age(new_page, tmp_path, pelvic_model):
    page = new_page(**PHONE)
    page.clock.install()
    open_offline(page, pelvic_model, tmp_path)
    untouched = page.locator("#figures").inner_text()
    tap(page, "Tender abdomen", "Present")
    expect(page.locator("#reasons li")).to_contain_text("C: unstable up")
    page.clock.fast_forward("10:30")
    page.reload()  # as a phone does with a tab that it dropped
    expect(page.locator("#age")).to_have_text("First entry 10 min ago")
    expect(page.get_by_role("group", name="Tender abdomen").get_by_label("Present")).to_be_checked()

    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.locator("#age")).to_have_text("Nothing entered yet")
    page.get_by_role("button", name="New patient").click()
    page.reload()
    assert page.locator("#figures").inner_text() == untouched
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#handover")).to_contain_text("Tender abdomen: present")
    page.get_by_role("button", name="New patient").click()
    page.clock.fast_forward("12:00:00")
    page.reload()
    expect(page.get_by_role("button", name="Undo")).to_be_hidden()
    assert page.evaluate("sessionStorage.length") == 0


def test_a_handover_without_signal(new_page, tmp_path, pelvic_model):
    page = new_page(**PHONE, offline=True)
    page.add_init_script("navigator.share = async ({ text }) => { window.shared = text; }")
    alert = Action(when="C", percent=20, text="Pre-alert <the> trauma centre")
    open_offline(page, pelvic_model, tmp_path, [alert])
    action = page.locator(".action")
    expect(action).to_have_count(0)  # the base rate, 26%, is no reason to act
    tap(page, "Tender abdomen", "Absent")
    tap(page, "Head injury", "Absent")
    tap(page, "Grazed skin", "Absent")
    expect(action).to_have_count(0)
    for sign in ("Tender abdomen", "Head injury", "Grazed skin"):
        tap(page, sign, "Present")
    expect(action).to_contain_text(alert.text)
    expect(action).to_be_in_viewport(ratio=1)
    suggestion = page.locator("#next a")
    sign = page.get_by_role("group", name=suggestion.inner_text())
    suggestion.click()
    expect(sign).to_be_in_viewport(ratio=0.99)
    result = page.locator("#result").bounding_box()
    assert sign.bounding_box()["y"] >= result["y"] + result["height"]

    figures = page.locator("#figures").inner_text()
    page.get_by_role("button", name="Handover").click()
    expect(page.get_by_role("button", name="Share")).to_be_in_viewport()
    page.get_by_text("ATMIST").click()
    page.get_by_label("Mechanism").fill("Fall <b>4 m</b>")
    injuries = page.get_by_label("Injuries")
    injuries.fill("Open fracture of the left tibia, deformed right wrist, a cut to the scalp")
    assert injuries.evaluate("own => own.offsetWidth > 280 && own.scrollHeight <= own.clientHeight")
    injuries.clear()
    page.get_by_label("Call sign").fill("Medic 7")
    assert page.locator("#figures").inner_text() == figures
    page.get_by_role("button", name="Share").click()
    shared = page.evaluate("window.shared")
    assert f"ACTION: {alert.text} (C: unstable at 20% or above)" in shared
    assert "Mechanism: Fall <b>4 m</b>\nCall sign: Medic 7\nFindings:" in shared

    page.get_by_role("button", name="New patient").dblclick()
    expect(page.get_by_label("Call sign")).to_have_value("")
    expect(page.locator("#handover")).to_contain_text("Nothing entered yet")
    page.get_by_role("button", name="Undo").click()
    page.reload()
    expect(page.locator("#handover")).to_have_text(shared)
    page.get_by_role("button", name="New patient").click()
    tap(page, "Head injury", "Absent")
    expect(page.get_by_role("button", name="Undo")).to_be_hidden()


def test_copy_needs_no_secure_page(new_page, tmp_path, pelvic_model):
    page = new_page(**PHONE)
    page.add_init_script("delete Navigator.prototype.clipboard")  # as over plain HTTP
    open_offline(page, pelvic_model, tmp_path)
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    handover = page.locator("#handover").inner_text()
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.locator("textarea:not([id])").press("ControlOrMeta+V")
    expect(page.locator("textarea:not([id])")).to_have_value(handover)


def test_a_binned_number_is_typed_with_its_unit(new_page, tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"lactate (mmol/L)": random.uniform(0.43, 8.77, 120).round(2)})
    frame["grade"] = random.integers(1, 5, 120)
    frame["shock"] = frame["lactate (mmol/L)"] + random.normal(size=120) > 4
    model = run("pelvic", frame, "shock", networks=2).to_model("m")
    page = new_page(**PHONE)
    open_offline(page, model, tmp_path)
    expect(page.get_by_role("group", name="Grade").get_by_role("radio")).to_have_count(5)
    field, handover = page.get_by_role("textbox", name="lactate"), page.locator("#handover")
    expect(field).to_have_attribute("placeholder", "0 to 9")

    cut = model.fitted.binning.cuts["lactate (mmol/L)"][0]
    for value in (cut - 0.01, cut, 8):
        typed = f"{value:.2f}".replace(".", ",")
        field.fill(typed)
        row = model.blank_row().assign(**{"lactate (mmol/L)": float(value)})
        expected = model.predict(row).iloc[0]
        expect(page.locator("td.chance")).to_have_text([f"{share:.0%}" for share in expected])
        expect(handover).to_contain_text(f"{typed} mmol/L")
    field.fill("9.5")
    expect(page.get_by_text("Outside the training range, 0 to 9 mmol/L")).to_be_visible()
    for unreadable in ("1,200", "high", "4 mg/dL"):
        field.fill(unreadable)
        expect(page.get_by_text("Not counted")).to_be_visible()
        expect(handover).to_contain_text("Not assessed: Lactate")
