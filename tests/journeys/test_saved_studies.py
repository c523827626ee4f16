"""Work is never lost: to a second upload, a second tab, a reload or a restart."""

import json
import zipfile
from io import BytesIO

from playwright.sync_api import expect

from core.views.downloads import as_csv_file
from tests.browsing import await_result, choose, download, go_to, press, settle, upload
from tests.helpers import as_if_real
from tests.serving import bedside, wait_for

WARD = as_if_real("own").head(200)


def ward(name="ward.csv", frame=WARD):
    return name, as_csv_file(frame)


def open_ward(page, url):
    page.goto(f"{url}/own")
    upload(page, ward())
    page.get_by_text("Settings", exact=True).click()
    choose(page, "Model that gives the probabilities", "Logistic regression with odds ratios")


def run(page):
    page.get_by_role("button", name="Run the study").click()
    await_result(page)


def fill(page, label, text):
    page.get_by_role("textbox", name=label).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def command(page):
    go_to(page, "Export")
    return page.get_by_text("bedside fit own").inner_text()


def test_a_saved_study_outlives_the_server(new_page, tmp_path):
    page = new_page()
    with bedside(tmp_path) as server:
        open_ward(page, server.url)
        choose(page, "Event: the class whose risk is shown", "stable")
        press(page, "Save this study")
        run(page)
        before = command(page)
        [report] = wait_for(lambda: list(tmp_path.glob("home/studies/*/*/runs/*.html")))
        server.process.kill()
    for path in tmp_path.glob("home/studies/**/*.*"):
        assert b"SIM-0" not in path.read_bytes()

    with bedside(tmp_path, port=server.port) as server:
        expect(page.get_by_text("Bedside was restarted")).to_be_visible(timeout=90_000)
        expect(page.get_by_text("upload “ward.csv” again")).to_be_visible()

        home = new_page()
        home.goto(server.url)
        press(home, "More")
        with home.expect_popup() as opened:
            home.get_by_role("link", name="Latest report").click()
        expect(opened.value.locator(".plot .main-svg").first).to_be_visible()
        archive = zipfile.ZipFile(BytesIO(download(home, "Download")))
        assert f"runs/{report.name}" in archive.namelist()

        go_to(page, "Data")
        upload(page, ward())
        await_result(page)
        assert command(page) == before
        assert "--event=stable" in before
    assert len(list(tmp_path.glob("home/studies/*/*/runs/*.json"))) == 1


def test_each_tab_acts_on_what_it_shows(new_page, server):
    first = new_page()
    open_ward(first, server.url)
    run(first)
    go_to(first, "Export")

    second = first.context.new_page()
    second.goto(f"{server.url}/own")
    go_to(second, "Data")
    upload(second, ward("other.csv", WARD.head(120)))
    expect(second.get_by_text("120 rows and")).to_be_visible()

    first.get_by_role("textbox", name="Name of the model").fill("Typed just now")
    model = json.loads(download(first, "Download the model"))["model"]
    assert (model["name"], model["rows"]) == ("Typed just now", 200)
    press(first, "Save the model")
    expect(first.get_by_text("The model is saved")).to_be_visible()

    for page, rows in ((first, 200), (second, 120)):
        page.reload()
        go_to(page, "Data")
        expect(page.get_by_text(f"{rows} rows and")).to_be_visible()


def test_a_corrected_table_keeps_the_work_and_runs_stand_side_by_side(new_page, server):
    page = new_page()
    open_ward(page, server.url)
    run(page)
    go_to(page, "Data")
    upload(page, ("unrelated.csv", b"a,b\n1,2\n3,4\n"))
    expect(page.get_by_text("starts a new study")).to_be_visible()
    press(page, "Undo")

    upload(page, ward("corrected.csv", WARD.drop(columns="age (years)")))
    expect(page.get_by_text("were carried over to “corrected.csv”")).to_be_visible()
    run(page)
    assert 'model="logistic"' in command(page)
    go_to(page, "Results")
    press(page, "Runs", role="tab")
    earlier = page.get_by_role("row", name="Run 1")
    expect(earlier).to_contain_text("with age (years)")
    expect(earlier).not_to_contain_text("not paired")

    choose(page, "Run", "Run 1")
    settle(page)
    assert "ward.csv" in command(page)


def test_no_tab_upload_or_click_loses_what_was_saved(new_page, server):
    first = new_page()
    open_ward(first, server.url)
    patient = WARD["patient ID"][3]
    first.get_by_text("Rows to include").click()
    choose(first, "Keep the rows where", "patient ID")
    choose(first, "Condition", "is not")
    fill(first, "Value", patient)
    press(first, "Add the rule")
    run(first)

    go_to(first, "Data")
    press(first, "Close this table")
    press(first, "Dismiss")
    press(first, "History")
    press(first, "Open it again")
    press(first, "Save this study")
    expect(first.locator(".stMarkdownBadge", has_text="Saved").first).to_be_visible()
    first.get_by_text("Settings", exact=True).click()
    fill(first, "Title of the study", "Later title")

    second = first.context.new_page()
    second.goto(f"{server.url}/own")
    upload(second, ("other.csv", b"age (years),b\n1,2\n3,4\n"))
    expect(second.get_by_text("The saved study is as you left it")).to_be_visible()
    expect(second.get_by_role("button", name="It is the same study")).to_be_visible()

    later = new_page()
    later.goto(server.url)
    expect(later.get_by_text("Later title")).to_be_visible()
    press(later, "Continue")
    expect(later.get_by_text("must type the rule “patient ID != …” again")).to_be_visible()
    upload(later, ward())
    expect(later.get_by_text("First put right what is said above")).to_be_visible()
    fill(later, "patient ID != …", patient)
    press(later, "Put the rule back")
    expect(later.get_by_text("199 patients in 199 of the 200 rows")).to_be_visible()

    press(later, "History")
    later.get_by_role("combobox", name="Earlier states").click()
    later.get_by_role("option", name="first saved").click()
    settle(later)
    press(later, "Go back to it")
    expect(later.get_by_role("heading", name="Your own study")).to_be_visible()
    press(later, "Undo")
    expect(later.get_by_role("heading", name="Later title")).to_be_visible()
    for path in server.log.parent.glob("home/studies/*/*/*/*.json"):
        assert patient.encode() not in path.read_bytes()


def test_uploads_during_a_run_show_no_fault(new_page, server):
    page, whole = new_page(), as_if_real("own")
    page.goto(f"{server.url}/own")
    upload(page, ward(frame=whole))
    for turn in range(8):
        if not page.get_by_role("button", name="Cancel").count():
            press(page, "Run the study")
            go_to(page, "Data")
        upload(page, ward(f"ward {turn}.csv", whole))
        expect(page.get_by_role("heading", name=f"ward {turn}.csv")).to_be_visible()
        settle(page)
    assert "message withheld" not in server.log.read_text()
