"""The controls that every study that tests learners on splits has."""

from functools import partial
from typing import Any

import streamlit as st

from core.analysis.model_settings import MEANINGS, MOST_COMPARATORS, Meaning, ModelSettings
from core.analysis.splines import obstacle_to_spline
from core.data import Column, Kind
from core.data.rare import FEWEST_ALIKE
from core.evaluation.splits import MOST_LEVELS, Way
from core.learners.choosing import WHEN_TO_CHOOSE
from core.messages.wording import quote
from core.outcomes import kind_named, kind_of
from core.ui.compared_models import compared_models
from core.ui.page import StudyPage
from core.ui.rules import rule_builder
from core.ui.text import escaped, say
from core.ui.widgets import Binding

_KINDS_OF_SCORE = (Kind.NUMBER, Kind.YES_NO, Kind.CATEGORY)
_WAYS = {
    Way.FOLDS: "Five folds of the patients",
    Way.LEVELS: "Each level of a column in turn",
    Way.RULE: "The rows that meet a rule",
}


def model_settings(page: StudyPage) -> None:
    """The model, a control for each setting of the learners in use, and the cohort's options."""
    settings = page.settings()
    assert isinstance(settings, ModelSettings)
    gives = "probabilities" if kind_named(settings.kind).outcome.has_levels else "estimates"
    _choose_model(page, settings, f"Model that gives the {gives}")
    schemas = {
        name: schema
        for learner in settings.learner_types()
        for name, schema in learner.settings().model_json_schema()["properties"].items()
        if schema.get("type") != "array"
    }
    columns = st.columns(2)
    for at, (name, schema) in enumerate(schemas.items()):
        with columns[at % 2]:
            _control(schema, page.setting(name, settings.method()[name]))
    _cohort_options(page, settings)
    _test_options(page, settings)


def _choose_model(page: StudyPage, settings: ModelSettings, label: str) -> None:
    titles = settings.offered()
    uses = {model: WHEN_TO_CHOOSE.get(settings.learner_key(model), "") for model in titles}
    help = "\n".join(f"- **{escaped(titles[model])}.** {use}" for model, use in uses.items())
    st.selectbox(label, titles, format_func=titles.__getitem__, help=help, **page.setting("model"))
    say(uses[settings.model], "aside")


def _control(schema: dict[str, Any], binding: Binding) -> None:
    title, help = schema["title"], schema.get("description")
    if "enum" in schema:
        labels = schema.get("labels", {})
        st.selectbox(title, schema["enum"], format_func=lambda v: labels.get(v, v), **binding)
    elif schema["type"] == "boolean":
        st.checkbox(title, help=help, **binding)
    elif labels := schema.get("labels"):
        steps = range(schema["minimum"], schema["maximum"] + 1)
        named = {step: labels.get(str(step), str(step)) for step in steps}
        st.select_slider(title, steps, format_func=named.__getitem__, help=help, **binding)
    else:
        st.slider(title, schema["minimum"], schema["maximum"], help=help, **binding)


def _cohort_options(page: StudyPage, settings: ModelSettings) -> None:
    """Each is shown only where it can make a difference, or has been set."""
    cohort = page.cohort_if_any()
    if (settings.model_extra or {}).get("keep") or settings.always_keep:
        st.multiselect(
            "Predictors that the short form always keeps",
            list(dict.fromkeys([*(cohort.X if cohort else ()), *settings.always_keep])),
            placeholder="none",
            help="Such as age and sex. They count towards its size. In a points score, they may "
            "still earn no points.",
            **page.setting("always_keep"),
        )
    if settings.takes_splines:
        numbers = [n for n in cohort.X if not obstacle_to_spline(cohort, n)] if cohort else []
        if numbers or settings.splines:
            st.multiselect(
                "Numbers to fit as curves (splines)",
                list(dict.fromkeys([*numbers, *settings.splines])),
                placeholder="none",
                help="The rest are straight lines. Choose them before you see the results. Each "
                "costs up to two more coefficients.",
                **page.setting("splines"),
            )
    with_blanks = list(cohort.X.columns[cohort.X.isna().any()]) if cohort else []
    if with_blanks or settings.informative_blanks:
        st.multiselect(
            "Columns in which a blank is itself information",
            list(dict.fromkeys([*with_blanks, *settings.informative_blanks])),
            placeholder="none",
            help="Such as a test that is ordered only for the sickest. Choose one only if that "
            "holds wherever the model will be used.",
            **page.setting("informative_blanks"),
        )
    if (cohort and cohort.explained_blanks) or settings.does_not_apply:
        taken = tuple(cohort.inapplicable) if cohort else settings.does_not_apply or ()
        st.multiselect(
            "Columns whose blanks mean “does not apply”",
            list(dict.fromkeys([*(cohort.explained_blanks if cohort else ()), *taken])),
            placeholder="none",
            help="Such as cigarettes a day of those who never smoked. They are then not guessed.",
            **page.setting("does_not_apply", taken),
        )
    if settings.equal_rows == "apart" or (cohort and cohort.grouped_by == "equal rows"):
        st.checkbox(
            "Keep equal rows in one fold, in case they are double entries",
            **page.bound(
                "equal_rows",
                settings.equal_rows == "together",
                lambda on: page.desk.choices.update(equal_rows="together" if on else "apart"),
            ),
        )
    if settings.merge_rare or (cohort and kind_of(cohort.outcome).rare_levels(cohort)):
        label = f"Merge the classes of under {FEWEST_ALIKE} patients"
        st.checkbox(label, **page.setting("merge_rare"))


def _test_options(page: StudyPage, settings: ModelSettings) -> None:
    """What the model is compared with, and which rows are held out."""
    columns = [column for column in page.upload.table.columns if column.name != settings.outcome]
    scores = [column.name for column in columns if column.kind in _KINDS_OF_SCORE]
    st.multiselect(
        "Compare with a score in use",
        list(dict.fromkeys([*scores, *settings.compare_with])),
        max_selections=MOST_COMPARATORS,
        placeholder="none",
        help="The column is then not a predictor. It is compared with the model on the patients "
        "who have it.",
        **page.setting("compare_with"),
    )
    _meanings(page, settings)
    compared_models(page, settings)

    def choose(way: Way) -> None:
        page.desk.view["holding_out"] = way
        page.desk.choices.update(hold_out_by="", hold_out_where="")

    if settings.hold_out_by or settings.hold_out_where:
        page.desk.view["holding_out"] = Way.LEVELS if settings.hold_out_by else Way.RULE
    way = page.desk.view.get("holding_out", Way.FOLDS)
    left, right = st.columns(2)
    left.selectbox(
        "Test on",
        _WAYS,
        format_func=_WAYS.__getitem__,
        **page.bound("way", way, choose),
    )
    if way is Way.LEVELS:
        names = [column.name for column in columns if _has_few_levels(column)]
        right.selectbox(
            "Column to hold out by",
            list(dict.fromkeys(["", *names, settings.hold_out_by])),
            format_func=lambda name: name or "none yet, so folds are used",
            help="Such as the hospital or the year. It is then not a predictor.",
            **page.setting("hold_out_by"),
        )
    elif way is Way.RULE:
        _hold_out_rule(page, settings.hold_out_where)


def _meanings(page: StudyPage, settings: ModelSettings) -> None:
    """What each comparator's numbers are. A choice that stops the run stays, to be undone."""

    def choose(name: str, meaning: Meaning | None) -> None:
        said = {key: own for key, own in settings.comparator_is.items() if key != name}
        page.desk.choices["comparator_is"] = said | ({name: meaning} if meaning else {})

    cohort = page.cohort_if_any()
    table = page.upload.table
    analysis = kind_named(settings.kind).analysis
    scores = analysis.comparator_columns(table, cohort, settings) if analysis and cohort else ()
    columns = {score.name: score for score in scores}
    for name in settings.compare_with:
        column, said = columns.get(name), settings.comparator_is.get(name)
        possible, words = (column.possible, column.meanings) if column else ([], MEANINGS)
        if said or len(possible) > 1:
            guess = f"{words[column.guess]} (a guess)" if column else "for Bedside to guess"
            options = {"": guess} | {it: words[it] for it in words if it in [*possible, said]}
            st.selectbox(
                f"{escaped(quote(name))} is",
                options,
                format_func=options.__getitem__,
                help="A risk or an estimate is judged as it is stated. A score is first fitted to "
                "the outcome.",
                **page.bound(f"comparator_is.{name}", said or "", partial(choose, name)),
            )


def _hold_out_rule(page: StudyPage, rule: str) -> None:
    keep = partial(page.desk.choices.__setitem__, "hold_out_where")
    if rule:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Held out: **{escaped(rule)}**")
            st.button("Change the rule", type="tertiary", on_click=keep, args=("",))
        return
    key = f"{page.study.key}.hold_out"
    rule_builder(page.upload.table, key, "Hold out the rows where", {"Hold these out": keep})
    say("Until there is a rule, folds are used.", "aside")


def _has_few_levels(column: Column) -> bool:
    # The first rows rule out most columns of a large table at once.
    return (
        column.values.iloc[:1000].nunique() <= MOST_LEVELS
        and 2 <= column.values.nunique() <= MOST_LEVELS
    )
