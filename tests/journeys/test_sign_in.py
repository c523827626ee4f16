import random
import shutil
import time
import uuid
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from core.studies.model_store import ModelStore
from core.views.downloads import as_csv_file
from tests.browsing import fit, go_to, press, settle, upload
from tests.helpers import as_if_real
from tests.journeys.provider import provider
from tests.serving import USUAL_PROXY, bedside, documented_nginx, free_port, nginx

USERS = {
    "listed": {"email": "Researcher@example.org", "email_verified": True},
    "by-subject": {},
    "unsaid": {"email": "researcher@example.org"},
    "unlisted": {"email": "visitor@example.org", "email_verified": True},
    "unverified": {"email": "researcher@example.org", "email_verified": False},
    "colleague": {"email": "colleague@example.org", "email_verified": True},
    "pretender": {"email": "colleague@example.org"},
}


def member_of(groups):
    """Groups as Microsoft names them, which do not compress."""
    bits = random.Random(0).getrandbits
    return USERS["listed"] | {"groups": [str(uuid.UUID(int=bits(128))) for _ in range(groups)]}


@contextmanager
def with_sign_in(folder, url):
    with provider(USERS) as issuer:
        (folder / ".streamlit").mkdir()
        (folder / ".streamlit/secrets.toml").write_text(
            f'[auth]\nredirect_uri = "{url}/oauth2callback"\ncookie_secret = "{"s" * 40}"\n'
            'client_id = "bedside"\nclient_secret = "secret"\n'
            f'server_metadata_url = "{issuer}/.well-known/openid-configuration"\n'
            '[bedside]\nresearchers = ["researcher@example.org", "colleague@example.org"]\n'
            'subjects = ["by-subject", "pretender"]\nadministrators = ["colleague@example.org"]\n'
        )
        with bedside(folder, f"--public-url={url}") as server:
            yield server
        assert "message withheld" not in server.log.read_text()


@pytest.fixture(scope="module")
def _running_site(needs, tmp_path_factory):
    needs("nginx")
    folder, url = tmp_path_factory.mktemp("site"), f"http://127.0.0.1:{(port := free_port())}"
    with with_sign_in(folder, url) as server, nginx(folder, port, server.port, USUAL_PROXY):
        yield url, folder / "home"


@pytest.fixture
def site(_running_site, monkeypatch):
    """One server for the file. Each test finds nothing saved."""
    url, home = _running_site
    monkeypatch.setenv("BEDSIDE_HOME", str(home))
    yield url
    shutil.rmtree(home, ignore_errors=True)


def sign_in(page, site, subject):
    page.goto(f"{site}/pelvic")
    page.get_by_role("link", name="Researchers: sign in").click()
    page.get_by_role("link", name=subject, exact=True).click()
    page.wait_for_url(f"{site}/")
    return page


def sign_out(page):
    """Returns what the provider says."""
    page.get_by_role("button", name="Sign out").click()
    link = page.get_by_role("link", name="Signed out")
    said = link.inner_text()
    link.click()
    expect(page.get_by_role("link", name="Researchers: sign in")).to_be_visible()
    return said


def test_listed_researchers_get_the_rest_and_nobody_else_does(site, new_page, pelvic_model):
    ModelStore().save(pelvic_model)
    researcher = sign_in(new_page(), site, "listed")
    fit(researcher, f"{site}/pelvic", ("registry.csv", as_csv_file(as_if_real("pelvic"))))
    go_to(researcher, "Predict")
    expect(researcher.frame_locator("iframe").get_by_text("RESEARCH PREVIEW").first).to_be_visible()
    go_to(researcher, "Export")
    with researcher.expect_download() as started:
        researcher.get_by_role("button", name="Download the model").click()
    private = [
        started.value.url,
        f"{site}/draft/{pelvic_model.id}/",
        f"{site}/pelvic",
        f"{site}/_stcore/health",
    ]
    assert [researcher.request.get(url).status for url in private] == [200] * 4

    for other in (
        new_page(),
        sign_in(new_page(), site, "unlisted"),
        sign_in(new_page(), site, "unverified"),
        sign_in(new_page(), site, "unsaid"),
    ):
        assert [other.request.get(url).status for url in private] == [403] * 4
        assert other.request.get(f"{site}/form/practice/").status == 200
        other.goto(f"{site}/models")
        assert other.locator(".stApp").count() == 0
    assert (
        httpx.get(
            private[0], cookies={"_streamlit_user": '{"email":"researcher@example.org"}'}
        ).status_code
        == 403
    )

    sign_out(researcher)  # from a study's page: the server's log must show no fault
    assert researcher.request.get(private[1]).status == 403


@pytest.mark.parametrize("without", [(), ("proxy_buffer_size", "proxy_buffers")])
def test_a_large_token_signs_in_behind_the_documented_block(
    needs, new_page, tmp_path, monkeypatch, without
):
    needs("nginx")
    needs("openssl")
    site = f"https://127.0.0.1:{(port := free_port())}"
    with (
        with_sign_in(tmp_path, site) as server,
        documented_nginx(tmp_path, port, server.port, without),
    ):
        # 18 groups make about the largest token that is kept for signing out.
        for groups, hint in [(30, "without"), (300, "without"), (18, "with")]:
            monkeypatch.setitem(USERS, "member", member_of(groups))
            page, responses = new_page(ignore_https_errors=True), []
            page.on("response", responses.append)
            sign_in(page, site, "member")
            expect(page.get_by_role("button", name="Sign out")).to_be_visible()
            cookies = {each["name"]: each["secure"] for each in page.context.cookies()}
            assert {"_streamlit_user", "bedside_workspace"} <= cookies.keys()
            assert all(cookies.values()), cookies
            # This one lasts only while the browser is at the provider's.
            login = next(each for each in responses if "/auth/login" in each.url)
            assert "secure" in login.header_value("set-cookie").lower().split("; ")
            assert sign_out(page) == f"Signed out {hint} a token"
            assert page.request.get(f"{site}/_stcore/health").status == 403


def test_a_researcher_cannot_change_anothers_model(site, new_page, pelvic_model):
    def import_as(name):
        page = sign_in(new_page(), site, name)
        page.goto(f"{site}/models")
        upload(page, ("model.bedside.json", pelvic_model.to_bytes()))
        expect(page.get_by_role("button", name="Model file")).to_be_visible()
        return page

    def changes_on(page):
        names = ("Edit the form", "Withdraw", "Delete")
        return [page.get_by_role("button", name=name, exact=True).count() for name in names]

    owner = import_as("listed")
    ModelStore().publish(pelvic_model.id, "Adults")
    owner.reload()
    expect(owner.get_by_role("button", name="Withdraw")).to_be_visible()
    settle(owner)
    assert changes_on(owner) == [1, 1, 1]

    other = import_as("pretender")  # has an administrator's address, but not verified
    expect(other.get_by_text("already saved here. It belongs to researcher")).to_be_visible()
    assert changes_on(other) == [0, 0, 0]

    administrator = import_as("colleague")
    press(administrator, "Withdraw")
    expect(administrator.get_by_role("button", name="Publish again")).to_be_visible()
    assert ModelStore().owner(pelvic_model.id).subject == "listed"


def test_a_sign_in_ends_after_twelve_hours_in_an_open_page_too(site, new_page, monkeypatch):
    page = sign_in(new_page(), site, "by-subject")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()  # the server is warm

    end = int(time.time()) + 15
    monkeypatch.setitem(USERS, "by-subject", {"iat": end - 12 * 3600})
    page = sign_in(new_page(), site, "by-subject")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    cookies = "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())
    stream = site.replace("http", "ws") + "/_stcore/stream"
    with (
        connect(stream, origin=site, additional_headers={"cookie": cookies}, proxy=None) as session,
        pytest.raises(ConnectionClosed),
    ):
        session.recv(timeout=30)
    assert time.time() > end - 1
    expect(page.get_by_text("Your sign-in has ended")).to_be_visible()
    assert page.request.get(f"{site}/_stcore/health").status == 403
