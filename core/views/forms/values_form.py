"""Forms of typed values, which the server works out: what they ask, and what was typed."""

import re

import numpy as np
import pandas as pd

from core.data.cells.numerals import parse_numerals
from core.data.quantities.terms import terms
from core.data.quantities.units import Conversion
from core.data.variable import Variable, without_withheld
from core.data.words import plain
from core.messages.errors import InputError
from core.messages.wording import listing, quantity_text, quote, rounded
from core.scoring.derivation import blank_column
from core.scoring.model import SavedModel
from core.scoring.new_cases import RowNotes
from core.scoring.quantities import Quantity
from core.scoring.recoding import before_cutting
from core.views.forms.answer import Answer, Entries, Query
from core.views.forms.question import Question

# What nearly everyone types, and only has one reading. The tables' reader takes the rest.
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15}|,[0-9]{1,2})?")
_ROW = pd.RangeIndex(1)


def field_label(model: SavedModel, variable: Variable) -> str:
    """Without its unit. The paper's name for it, if the column is known to be that and no more."""
    if variable.label:
        return variable.label
    quantity = model.quantities.get(variable.name)
    words = (quantity.label if quantity else variable.name).replace("_", " ")
    return words[:1].upper() + words[1:] if words.split(" ")[0].islower() else words


def form_variables(model: SavedModel) -> list[Variable]:
    """In the place of a derived variable, its measured parts."""
    derivation, derived = model.derivation, model.derived
    names = derivation.behind((v.name for v in model.variables), on_a_form=True)
    typed = [derivation.given[n] for n in names if n not in derived and derivation.is_typed(n)]
    return [*without_withheld(typed, model.withheld), *model.helper_variables]


def questions_of(model: SavedModel) -> list[Question]:
    vocabulary, variables = terms(model.study), form_variables(model)
    chosen = list(dict.fromkeys(variable.group for variable in variables if variable.group))
    ungrouped = "Other" if chosen or any(variable.term for variable in variables) else "Values"
    questions = []
    for at, variable in enumerate(variables):
        term = vocabulary.get(variable.term)
        question = Question(
            key=str(at),
            variable=variable.name,
            label=field_label(model, variable),
            group=variable.group or (term and term.group) or ungrouped,
            levels=_answers(variable),
        )
        quantity = model.quantities.get(variable.name)
        questions.append(_typed(question, model, quantity) if quantity else question)
    order = ["Patient", *dict.fromkeys(term.group for term in vocabulary.values())]
    order += [*chosen, ungrouped]
    return sorted(questions, key=lambda question: order.index(question.group))


def given_units(model: SavedModel, entries: Entries) -> dict[str, Conversion]:
    """Variable -> the unit that is chosen for it, in which to show its values."""
    numbers = (v.name for v in model.variables if v.formula and not v.levels)
    units = {name: model.quantities[name].as_trained for name in numbers}
    banded = {v.name for v in model.variables if v.levels}
    return units | {n: unit for n, unit in _chosen_units(model, entries).items() if n not in banded}


def _chosen_units(model: SavedModel, entries: Entries) -> dict[str, Conversion]:
    units = {}
    for at, variable in enumerate(form_variables(model)):
        if quantity := model.quantities.get(variable.name):
            chosen = str(entries.get(f"{at}.unit"))
            units[variable.name] = quantity.offered.get(chosen, quantity.as_trained)
    return units


def read_entries(model: SavedModel, entries: Entries) -> tuple[pd.DataFrame | None, Answer]:
    """One checked row, or None, and the start of the answer: why there is none, or notes."""
    rows = RowNotes(is_public=True)
    rows.units = _chosen_units(model, entries)
    columns: dict[str, object] = {v.name: np.array([np.nan]) for v in model.helper_variables}
    wrong, queries = [], []
    variables = form_variables(model)
    as_trained = model.derivation.given  # with any level that is withheld
    for at, variable in enumerate(variables):
        key, name = str(at), variable.name
        if not (text := str(entries.get(key, "")).strip()):
            continue
        refusals = len(rows.reasons.get(0, ()))
        if not variable.levels:
            written, unit = np.array([typed_number(text, rows)]), rows.units[name]
            if (chosen := entries.get(f"{key}.unit")) and chosen != unit.unit:
                label = field_label(model, variable)
                rows.refuse(0, f"{quote(str(chosen))} is not a unit of the field {quote(label)}")
            columns[name] = model.convert(name, written, unit, _ROW, rows)
            query = _query(key, text, model.quantities[name], written, unit)
            if query and entries.get(f"{key}.sure") != query["sure"]:
                queries.append(query)
        elif text in variable.levels:
            code = as_trained[name].levels.index(text)
            columns[name] = pd.Categorical.from_codes([code], dtype=as_trained[name].dtype)
        else:
            levels = listing(map(quote, variable.levels))
            rows.refuse(0, f"the model is only for {variable.label or name} {levels}")
        if len(rows.reasons.get(0, ())) > refusals:
            wrong.append(key)

    # The wrong unit would explain a refusal. Nobody need confirm a number only to have it refused.
    queries.sort(key=lambda query: "unit" not in query)
    is_unit_in_doubt = queries and "unit" in queries[0]
    X = None if rows.refused or is_unit_in_doubt else _checked_row(model, columns, rows)
    if queries and X is not None:  # nor one that was set aside, since it does not apply
        unused = {str(at) for at, v in enumerate(variables) if v.name in X and X[v.name].hasnans}
        queries = [query for query in queries if query["key"] not in unused]
    if queries and not rows.refused:
        query = queries[0]
        return None, {"refusal": sentence(query["text"]), "wrong": [query["key"]], "query": query}
    if needed := [field_label(model, v) for v in variables if v.name in rows.needed]:
        return None, {"waiting": f"Still needed: {listing(needed, most=len(needed))}."}
    if rows.refused:
        return None, {"refusal": " ".join(map(sentence, rows.reasons[0])), "wrong": wrong}
    answer: Answer = {"notes": list(map(sentence, rows.notes[0]))}
    if derived := [_derived_line(model, own) for own in rows.derived.values() if own.count()]:
        answer["derived"] = derived
    return X, answer


def _checked_row(model: SavedModel, columns: dict[str, object], rows: RowNotes) -> pd.DataFrame:
    if not model.derivation.formulas:
        return model.check(model.blank_row(columns), rows)
    parts = {part.name for part in model.parts}
    X = model.blank_row({name: own for name, own in columns.items() if name not in parts})
    given = {v.name: blank_column(v, _ROW) for v in form_variables(model)}
    given |= {name: pd.Series(own) for name, own in columns.items()}
    try:
        return model.check(model.with_parts_worked_out(X, given, rows), rows)
    except InputError as error:  # a formula may take a number for yes or no
        rows.refuse(0, str(error).removesuffix("."))
        return X


def _derived_line(model: SavedModel, result: pd.Series) -> tuple[str, str]:
    variable, [value] = model.derivation.given[str(result.name)], result
    if isinstance(value, float):
        quantity = model.quantities.get(variable.name) or before_cutting(variable)
        value = f"{rounded(value, 4)} {quantity.as_trained.unit if quantity else ''}".strip()
    return field_label(model, variable), value


def _typed(question: Question, model: SavedModel, quantity: Quantity) -> Question:
    question, term = question.typed_as(quantity), quantity.term
    if term and term.parts_in:
        # A ratio that came ready-made is in whatever its maker used.
        is_known = model.is_worked_out(term.name)
        unit = f"both in {term.parts_in}" if is_known else "in the training table's units"
        return question.model_copy(update={"units": (unit,)})
    # A known measurement's unit says all that its training range would.
    is_plain = term and quantity.unit and not quantity.is_entered
    return question.model_copy(update={"hint": ""}) if is_plain else question


def _query(
    key: str, text: str, quantity: Quantity, written: np.ndarray, unit: Conversion
) -> Query | None:
    # A confirmation holds for one number in one unit, and lapses when either changes.
    sure = quantity_text(text, unit.unit)
    if other := quantity.likelier_units(written, unit).get(0):
        return Query(key=key, text=quantity.doubt(written[0], unit, other), sure=sure, unit=other)
    if quantity.is_far(unit.apply(written)[0]):
        said = quantity_text(f"{quantity.label} {written[0]:.6g}", unit.unit)
        doubt = f"{said} is far from all training values: is it right?"
        return Query(key=key, text=doubt, sure=sure)
    return None


def _answers(variable: Variable) -> tuple[str, ...]:
    """A model of one sex offers "other" too, so that it can refuse it."""
    if variable.kind == "yes-no":
        return variable.levels[::-1]
    return variable.levels + ("other",) * (len(variable.levels) == 1)


def typed_number(text: str, rows: RowNotes) -> float:
    if _PLAIN_NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    numerals = parse_numerals(pd.Series([plain(text)], dtype="str"))
    if not numerals.valid[0] or numerals.unit[0]:
        rows.refuse(0, f"{quote(text)} is not a number")
    elif numerals.ambiguous[0] and "," in text:
        rows.refuse(
            0, f"{quote(text)} could mean two numbers: use a decimal point, and no thousands mark"
        )
    else:
        return float(numerals.values("point")[0])
    return np.nan


def sentence(text: str) -> str:
    text = text[:1].upper() + text[1:] if re.match(r"[a-z]+\b", text) else text
    return text if text.endswith("?") else f"{text}."
