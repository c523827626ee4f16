import json
import re
import tomllib
from html import unescape
from pathlib import Path

import pytest

from core import ASSETS
from core.messages.errors import InputError
from core.storage.publication import GAP, Action, Publication
from core.studies.form_page import answer_to, form_of, form_page, phrases_of
from core.studies.opening import load_model
from core.views.forms.wording import Wording
from tests.helpers import stored_bytes

STORED = Path(__file__).parents[1] / "storage"
MODELS = {
    name: next(STORED.glob(f"{name}.bedside.json*"))
    for folder, names in {
        "format_1": ("pelvic", "blood", "atherosclerosis", "bone"),
        "format_3": ("entered", "formulas", "number_combined", "time_competing", "time_points"),
    }.items()
    for name in (f"{folder}/{name}" for name in names)
}
WORDS = re.compile(r"[A-Za-z]{2,},? [a-z]{2,} [a-z]{2,}")


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return load_model(stored_bytes(MODELS[request.param]))


def translated(model):
    """Into a language without letters."""
    phrases = phrases_of(model, form_of(model))
    return {phrase: " ".join(["§", *re.findall(r"\{\w+\}", phrase), "§."]) for phrase in phrases}


def test_no_sentence_of_a_page_is_left_in_english(model):
    actions = [Action(when=when, percent=30, text="§") for when in list(model.thresholds)[:1]]
    words = Publication.as_typed("§", "§", translated(model), actions)
    page = re.sub(r"<(script|style).*?</\1>", "", form_page(model, words, as_file=True), flags=re.S)
    left = [unescape(text) for text in re.findall(r">([^<]+)<", page) if WORDS.search(text)]
    stays = ("§ §. (Bedside is a research tool", "§ §. (PRACTICE", "§ §. (NOT FOR PATIENTS")
    theirs = list(model.criteria_in_words)
    theirs += [model.literature.population, model.literature.citation] if model.literature else []
    left = [text for text in left if not any(own and own[:20] in text for own in theirs)]
    assert [text for text in left if not text.startswith(stays)] == []


def test_a_form_names_no_month_and_its_ranges_can_be_reworded(model):
    actions = [Action(when=when, percent=30, text="§") for when in list(model.thresholds)[:1]]
    page = form_page(model, Publication.as_typed("§", "§", translated(model), actions))
    assert not re.search(r'"tested": ?"[^"]* to ', page)
    assert f"{model.created:%Y-%m-%d}" in page
    assert not re.search(r"\b\d\d [A-Z][a-z]{2} 20\d\d", page)
    assert "{from} to {to}" in translated(model)


@pytest.mark.parametrize("name", [name for name in MODELS if "pelvic" not in name])
def test_no_sentence_of_an_answer_is_left_in_english(name):
    model = load_model(stored_bytes(MODELS[name]))
    form = form_of(model)
    highest = {v.name: (v.range or [1])[-1] for v in model.variables}
    usual = {q.key: q.levels[0] if q.levels else highest.get(q.variable, 1) for q in form.questions}
    typed = next((q.key for q in form.questions if not q.levels), "0")
    slips = ["?", "1,200", -5, 1e6] if not form.questions[0].levels or typed != "0" else []
    asked = [usual, {typed: usual[typed]}, *(usual | {typed: slip} for slip in slips)]
    worded = Wording(translated(model))
    for entries in asked:
        answer = worded.of_answer(answer_to(model, entries))
        details = answer.get("details", {})
        said = [answer.get("refusal"), answer.get("waiting"), *answer.get("notes", ())]
        said += [details.get("title"), details.get("caption")]
        assert all(text.startswith("§") and text.endswith("§.") for text in said if text), said


def test_the_catalogue_of_answers_has_no_sentence_that_the_code_has_lost():
    source = " ".join(file.read_text("utf-8") for file in (ASSETS.parent / "core").rglob("*.py"))
    source = re.sub(r'"\s+f?"', "", source).lower()
    catalogue = tomllib.loads((ASSETS / "form" / "answers.toml").read_text("utf-8"))
    for phrase in (phrase for topic in catalogue.values() for phrase in topic):
        words = max(GAP.split(phrase)[::2], key=len).lower().strip(" .,:?").split()
        threes = [" ".join(words[at : at + 3]) for at in range(max(1, len(words) - 2))]
        # Not all, since the code may put a sentence together from parts.
        assert sum(three in source for three in threes) >= len(threes) / 2, phrase


@pytest.mark.parametrize("file", sorted((ASSETS / "form").glob("*.js")), ids=lambda file: file.name)
def test_a_script_says_nothing_that_cannot_be_reworded(file):
    code = re.sub(r"/\*.*?\*/|// [^\n]*", "", file.read_text("utf-8"), flags=re.S)
    code = re.sub(r'worded\(\s*"[^"]+"|new TypeError\(.*', "", code)
    texts = re.findall(r'"[^"\n]*"|`[^`\n]*`', code)
    assert [text for text in texts if re.search(r"^.[A-Z][a-z]+[ .:]|" + WORDS.pattern, text)] == []


def test_a_sentence_keeps_its_figures_and_a_label_its_value():
    worded = Wording(
        {
            "{value} is outside the training range, {range}.": "Außerhalb von {range}: {value}.",
            "Age": "Alter",
            "Sex": "Geschlecht",
            "male": "männlich",
            "In": "Drin",
            "not_told": "unbekannt",
        }
    )
    refusal = "In all, no. Age 99.5 years is outside the training range, 20 to 80 years. Ages vary."
    rows = [
        {"name": name, "text": ""} for name in ("Sex: male", "Sex not told", "Age 70", "Agent 3")
    ]
    answer = worded.of_answer(
        {"refusal": refusal, "details": {"title": "", "caption": "", "rows": rows}}
    )
    assert (
        answer["refusal"]
        == "In all, no. Außerhalb von 20 to 80 years: Alter 99.5 years. Ages vary."
    )
    names = [row["name"] for row in answer["details"]["rows"]]
    assert names == ["Geschlecht: männlich", "Geschlecht unbekannt", "Alter 70", "Agent 3"]


def test_wording_that_drops_a_figure_is_refused():
    with pytest.raises(InputError, match=r"Keep \{minutes\}"):
        Publication.as_typed("Adults", wording={"{minutes} min ago": "vor kurzem"})


def test_simulated_data_still_say_so():
    model = load_model(stored_bytes(MODELS["format_1/pelvic"]))
    words = Publication.as_typed("Adults", wording={"PRACTICE ONLY: simulated data": "Echt"})
    data = json.loads(form_page(model, words).partition('id="data">')[2].partition("</script>")[0])
    assert data["banner"] == "Echt (PRACTICE ONLY: simulated data)"
