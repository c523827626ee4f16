import json
import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient
from streamlit.testing.v1 import AppTest

from core.messages.errors import InputError
from core.server.heartbeat import beat
from core.server.routes import routes
from core.studies.form_page import form_of, form_page, phrases_of
from core.studies.model_store import ModelStore
from core.studies.opening import load_model
from tests.helpers import run
from tests.serving import ROOT

OLD_RECORD = '{"audience":"Adults","published":"2026-12-31"}'


def format_1(study, **changes):
    model = load_model((ROOT / f"tests/storage/format_1/{study}.bedside.json").read_bytes())
    return type(model).model_validate(model.model_dump() | {"simulated": False} | changes)


def published_earlier(model):
    store = ModelStore()
    store.save(model)
    (store.home / "published").mkdir(exist_ok=True)
    (store.home / "published" / f"{model.id}.json").write_text(OLD_RECORD)
    return store


def saved_models_page():
    page = AppTest.from_file(str(ROOT / "pages/models.py"), default_timeout=60).run()
    assert not page.exception
    return page


def warnings_on(page):
    return (
        " ".join(warning.value for warning in page.warning).replace("\\", "").replace("\u2060", "")
    )


@pytest.fixture
def client():
    return TestClient(Starlette(routes=routes()))


@pytest.mark.parametrize(("patients", "status"), [(4, 410), (5, 200)])
def test_a_form_needs_five_patients_in_every_class(client, patients, status):
    model = format_1("pelvic", class_patients=(patients, 118, 45))  # in 9 rows
    store = published_earlier(model)
    for part in ("", "status", "offline.html", "manifest.json"):
        assert client.get(f"/form/{model.id}/{part}").status_code == status
    assert (model.id in client.get("/form/").text) == (status == 200)
    assert store.record(model.id).audience == "Adults"


def test_a_rare_class_is_named_with_the_remedy():
    model = format_1("pelvic", class_patients=(1, 118, 45))
    store = published_earlier(model)
    with pytest.raises(InputError, match=r"“Tile type: A” \(1\)\. Merge the rare classes"):
        store.publish(model.id, "Adults")
    assert "no longer served. A form needs 5" in warnings_on(saved_models_page())
    assert (
        "more patients" in format_1("atherosclerosis", class_patients=(4, 9)).why_not_publishable()
    )


def test_a_form_holds_no_extreme_value_and_no_rare_finding():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"weight": [41.37, 183.91, *random.uniform(50, 99, 58).round(1)]})
    frame["burn"] = [1, 1] + [0] * 58
    frame["class"] = ["a", "b"] * 30
    model = run("pelvic", frame, "class", networks=2).to_model("m")
    page = form_page(model, None)
    assert "41.37" not in page
    assert "183.91" not in page
    assert "Burn" not in page


@pytest.mark.parametrize("study", ["pelvic", "blood", "atherosclerosis", "bone"])
def test_the_publishers_words_replace_a_label_and_stay_text(study):
    model = format_1(study)
    form = form_of(model)
    label = form.questions[0].label
    assert label in phrases_of(model, form)
    record = published_earlier(model).record(model.id)
    page = form_page(model, record.model_copy(update={"wording": {label: "</script>Größe"}}))
    sent = json.loads(page.partition('id="data">')[2].partition("</script>")[0])
    assert sent["questions"][0]["label"] == "</script>Größe"


def test_editing_keeps_the_link_and_the_date(client):
    model = format_1("pelvic")
    store = published_earlier(model)
    store.publish(model.id, "Children", "Becken", {"Present": "Ja", "Absent": " "})
    record = store.served(model.id)[1]
    assert (str(record.published), record.wording) == ("2026-12-31", {"Present": "Ja"})
    assert "Becken</h1>" in client.get(f"/form/{model.id}/").text


@pytest.mark.parametrize("folder", ["models/{}.bedside.json", "published/{}.json"])
@pytest.mark.parametrize("fault", ["dangling", "loop", "folder", "bytes", "copy", "forbidden"])
def test_one_bad_file_is_named_and_the_rest_work(client, home, monkeypatch, folder, fault):
    model = format_1("pelvic")
    store = published_earlier(model)
    name = folder.format("0" * 16)
    path = home / name
    if fault in ("dangling", "loop"):
        path.symlink_to(path if fault == "loop" else home / "gone")
    elif fault == "folder":
        path.mkdir()
    else:
        path.write_bytes(model.to_bytes() if fault == "copy" else b"\xff\xfe")
    if fault == "forbidden":  # by a patch, since root may read anything
        read = type(path).read_bytes

        def refuse(file):
            if file == path:
                raise PermissionError(13, "Permission denied")
            return read(file)

        monkeypatch.setattr(type(path), "read_bytes", refuse)
    (home / "public-url").mkdir()

    models, broken = store.contents()
    assert ([each.id for each in models], list(broken)) == ([model.id], [name])
    assert name in warnings_on(saved_models_page())
    assert model.id in client.get("/form/").text
    assert client.get(f"/form/{'0' * 16}/").status_code == 410


def test_a_link_to_a_stopped_server_is_not_shown_as_live(home):
    published_earlier(format_1("pelvic"))
    beat("https://bedside.example.org")
    assert saved_models_page().code[0].value.startswith("https://bedside.example.org/form/")
    os.utime(home / "public-url", (time.time() - 60,) * 2)
    page = saved_models_page()
    assert "example.org" not in page.code[0].value
    assert "bedside.example.org has stopped" in warnings_on(page)


def test_the_card_of_a_released_model_says_to_refit_and_why():
    path = Path(__file__).parents[1] / "storage" / "format_2" / "logistic.bedside.json"
    ModelStore().save(load_model(path.read_bytes()))
    warning = warnings_on(saved_models_page())
    assert "Under 5 patients had a value of “ward”, “HIV” and “dose”" in warning
    assert "Run its study again" in warning


def test_the_servers_answer_is_in_the_publishers_words(client):
    model = format_1("blood")
    store = published_earlier(model)
    store.publish(model.id, "Adults", wording={"{text} is not a number.": "Keine Zahl: {text}."})
    typed = next(question.key for question in form_of(model).questions if not question.levels)
    answer = client.post(f"/form/{model.id}/predict", json={typed: "viel"}).json()
    assert answer["refusal"] == "Keine Zahl: “viel”."
