"""What a user does on the pages, for the journeys, the benchmarks and the screenshots."""

from playwright.sync_api import expect

from core import ASSETS
from core.views.templates import linked
from tests.serving import wait_for

LONG = 150_000
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


def with_imports(imports, function):
    """For ``page.evaluate``: a function that uses names from the modules in assets/form."""
    lines = (f'import {{ {names} }} from "./{module}";' for module, names in imports.items())
    modules = linked("\n".join(lines), ASSETS / "form")
    return f"(given) => {{\n{modules}\nreturn ({function})(given);\n}}"


def settle(page):
    page.wait_for_timeout(300)
    # Playwright's own waiting soon looks only twice a second.
    wait_for(page.locator('[data-test-script-state="notRunning"]').count, LONG / 1000)
    expect(page.get_by_text("fault in Bedside")).to_have_count(0)


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def go_to(page, step):
    page.get_by_role("radio", name=step, exact=True).click()
    settle(page)


def upload(page, file, nth=0):
    """``file`` is a path, several paths, or (name, bytes)."""
    files = (
        {"name": file[0], "mimeType": "text/csv", "buffer": file[1]}
        if isinstance(file, tuple)
        else file
    )
    page.get_by_test_id("stFileUploaderDropzoneInput").nth(nth).set_input_files(files)
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.wait_for()
    # A list closes while its expander is still opening, and when the page scrolls.
    expect(page.locator('details[style*="overflow"]')).to_have_count(0)
    box.scroll_into_view_if_needed()
    page.wait_for_timeout(100)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def await_result(page):
    page.get_by_role("tab", name="Quality").wait_for(timeout=LONG)
    settle(page)


def fit(page, url, file):
    page.goto(url)
    upload(page, file)
    page.get_by_role("button", name="Run the study").click(timeout=LONG)
    await_result(page)


def download(page, name):
    with page.expect_download(timeout=LONG) as started:
        page.get_by_role("button", name=name).first.click()
    return started.value.path().read_bytes()


def tap(form, sign, answer):
    form.get_by_role("group", name=sign).get_by_label(answer, exact=True).check()
