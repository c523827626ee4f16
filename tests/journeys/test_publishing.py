import pytest
from playwright.sync_api import expect

from core.storage.publication import Action
from core.studies.model_store import ModelStore
from core.studies.opening import load_model
from tests.browsing import PHONE, choose, press, tap, with_imports
from tests.journeys.link import link
from tests.serving import ROOT, bedside, free_port, wait_for

WITHDRAWN = "has been withdrawn"


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("public"), free_port()
    with bedside(folder, f"--public-url=http://127.0.0.1:{port}") as server:
        yield ModelStore(folder / "home"), port, server.url


@pytest.fixture
def store(public):
    return public[0]


@pytest.fixture
def signal(public):
    with link(*public[1:]) as state:
        yield state


def changed(model, **fields):
    return type(model).model_validate(model.model_dump() | fields)


def publish(store, model, audience="Adults"):
    store.save(model)
    store.publish(model.id, audience)
    return f"/form/{model.id}/"


@pytest.fixture
def phone(new_page, store, signal, pelvic_model):
    """With the form open and kept, in a browser as old as Safari 15."""
    page = new_page(**PHONE)
    page.add_init_script("delete AbortSignal.timeout")
    page.goto(signal.url + publish(store, pelvic_model))
    expect(page.get_by_text("Kept on this device")).to_be_visible()
    for worker in page.context.service_workers:
        worker.evaluate("delete AbortSignal.timeout")
    tap(page, "Tender abdomen", "Present")
    return page


def is_kept(page):
    return page.evaluate("caches.match(location.href).then(Boolean)")


def test_an_open_tab_learns_of_a_withdrawal_untouched(phone, store, pelvic_model):
    store.withdraw(pelvic_model.id)
    expect(phone.locator("#withdrawn")).to_contain_text(WITHDRAWN)
    expect(phone.get_by_role("radio")).to_have_count(0)
    assert "%" not in phone.locator("body").inner_text()
    expect(phone.locator("#handover")).to_contain_text("Tender abdomen: present")
    assert not is_kept(phone)

    store.publish(pelvic_model.id, "Adults")
    phone.reload()
    expect(phone.get_by_text("Kept on this device")).to_be_visible()


def test_an_edit_reaches_an_open_form_and_its_kept_copy(phone, store, signal, pelvic_model):
    phone.get_by_text("ATMIST").click()
    phone.get_by_label("Mechanism").fill("Fall")
    phone.evaluate("sessionStorage.clear()")  # so that a reload would lose the entries
    for words in ("Call ahead", "Go direct"):
        action = Action(when="C", percent=40, text=words)
        wording = {"Tender abdomen": "Bauch", "New patient": "Neu"}
        store.publish(pelvic_model.id, "Children", "Becken", wording, [action])
        phone.evaluate("dispatchEvent(new Event('online'))")
        expect(phone.locator(".action b")).to_have_text(words)
    expect(phone.locator("header")).to_contain_text("Becken For: Children")
    expect(phone.locator("#about")).to_contain_text("Go direct")
    expect(phone.get_by_role("button", name="Neu")).to_be_visible()
    phone.keyboard.type(" 4 m")
    expect(phone.locator("#handover")).to_contain_text("Fall 4 m Findings: Bauch: present")

    kept = "caches.match(location.href).then((page) => page.text())"
    wait_for(lambda: "Go direct" in phone.evaluate(kept))


def test_a_withdrawal_crosses_a_five_second_link(phone, store, signal, pelvic_model):
    signal.delay = 5
    store.withdraw(pelvic_model.id)
    phone.reload()
    expect(phone.locator("#withdrawn")).to_contain_text(WITHDRAWN)
    expect(phone.locator("#figures")).to_be_hidden()
    assert not is_kept(phone)


def test_a_link_that_never_answers_is_not_waited_for(phone, signal):
    signal.delay = 600
    phone.reload(wait_until="domcontentloaded")
    tap(phone, "Head injury", "Present")
    expect(phone.locator("#handover")).to_contain_text("Head injury: present")


def test_a_proxys_sign_in_leaves_the_kept_copy(phone, signal):
    for signal.sign_in in ("page", "redirect"):
        for _ in range(2):  # the second would show what the first had kept
            phone.reload(wait_until="networkidle")
            expect(phone.locator("#handover")).to_contain_text("Tender abdomen: present")
    phone.get_by_role("link", name="sign in again").click()
    expect(phone.get_by_text("Hospital sign-in")).to_be_visible()


def test_a_form_that_could_not_be_kept_does_not_say_that_it_is(
    new_page, store, signal, pelvic_model
):
    page = new_page(**PHONE)
    address = signal.url + publish(store, pelvic_model)
    form = page.request.get(address).text()
    signal.sign_in = "page"
    worker = (ROOT / "assets/form/worker.js").read_text()
    page.route(address, lambda route: route.fulfill(body=form, content_type="text/html"))
    page.context.route(
        "**/worker.js", lambda route: route.fulfill(body=worker, content_type="text/javascript")
    )
    page.goto(address)
    page.evaluate(
        "new Promise((done) => navigator.serviceWorker.addEventListener('message', () => done()))"
    )
    assert not is_kept(page)
    expect(page.locator("#offline")).to_be_empty()


def test_a_form_of_typed_values_backs_off_and_is_withdrawn(new_page, store, signal, pelvic_model):
    fixture = ROOT / "tests/storage/format_1/atherosclerosis.bedside.json"
    model = load_model(fixture.read_bytes())
    use = model.use.model_copy(
        update={"loss_against_base_rate": pelvic_model.use.loss_against_base_rate}
    )
    model = changed(model, simulated=False, use=use)
    page = new_page(**PHONE)
    page.goto(signal.url + publish(store, model))
    page.get_by_label("Age", exact=True).fill("60")
    expect(page.locator("td.chance")).to_be_visible()

    signal.sign_in = "page"
    waits = page.evaluate(
        with_imports(
            {"server.js": "server"},
            """async () => {
                const waits = [];
                while (waits.length < 6) {
                    await server.predict({});
                    waits.push(server.retryDelay());
                }
                return waits;
            }""",
        )
    )
    assert waits[:4] == sorted(waits[:4])
    assert waits[0] <= 5000 < 45_000 <= waits[-1] <= 60_000
    signal.sign_in = ""
    page.reload()
    expect(page.locator("td.chance")).to_be_visible()
    store.withdraw(model.id)
    expect(page.locator("#withdrawn")).to_contain_text(WITHDRAWN)
    assert "%" not in page.locator("body").inner_text()


def test_two_forms_of_one_name_are_told_apart_and_edited(new_page, tmp_path, pelvic_model):
    store, twin = ModelStore(), changed(pelvic_model, table_sha256="0" * 64)
    audiences = {pelvic_model.id: "Adults", twin.id: "Children"}
    for model in (pelvic_model, twin):
        publish(store, model, audiences[model.id])
    page = new_page()
    form = page.frame_locator("iframe")
    with bedside(tmp_path) as server:
        page.goto(f"{server.url}/forms")
        for model_id in sorted(audiences, reverse=True):
            choose(page, "Form", f"Pelvic test, {twin.created:%d %b %Y} ({model_id[:8]})")
            expect(form.locator("header")).to_contain_text(f"For: {audiences[model_id]}")

        page.goto(f"{server.url}/models")
        page.locator(f".st-key-model-{twin.id}").get_by_role("button", name="Edit").click()
        page.get_by_label("Title", exact=True).fill("Becken <i>")
        page.get_by_text("Wording, in any language").click()
        for phrase, own in {"Tender abdomen": "腹部压痛", "Present": "有"}.items():
            page.get_by_label(phrase, exact=True).fill(own)
        press(page, "Preview")
        expect(form.locator("h1")).to_have_text("Becken <i>")
        expect(form.locator(".banner").first).to_contain_text("PREVIEW")
        assert store.served(twin.id)[1].title == ""
        press(page, "Save the changes")
        expect(page.get_by_text("Published as")).to_be_visible()
        assert store.served(twin.id)[1].title == "Becken <i>"

        page.goto(f"{server.url}/form/{twin.id}/")
        tap(page, "腹部压痛", "有")
        expect(page.locator("#handover")).to_contain_text("腹部压痛: 有")
