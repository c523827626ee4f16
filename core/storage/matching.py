"""Which column of a new file is which of a model's variables."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from core.data.quantities.terms import terms as vocabulary
from core.data.quantities.unit_names import split_unit
from core.data.quantities.vocabulary import analytes
from core.data.sexes import sex_codes, sex_of
from core.data.table import Column, find_name
from core.data.words import NO, YES, fold, loose, plain
from core.messages.errors import InputError
from core.messages.wording import quote
from core.storage.format import SavedModel, Variable
from core.storage.quantities import Quantity
from core.storage.recoding import before_cutting

# Punctuation that carries meaning: CD4+ and CD4-, age<65 and age>65, 1.5 and 15.
_SIGNS = re.compile(r"[<>≤≥+]|-(?![\w\s])|(?<=\d)[.,](?=\d)")


def match_columns(
    model: SavedModel, names: Sequence[str], terms: Mapping[str, str]
) -> dict[str, str]:
    """Variable -> column: by name, as the paper's variable, in another unit, or by a synonym."""
    wanted = [*model.variables, *model.predictor.helper_variables, model.outcome]
    columns = {v.name: name for v in wanted if (name := _namesake(v.name, names))}
    known = vocabulary(model.study)
    twins = {term.name: term.same_as for term in known.values() if term.same_as}
    twins |= {other: term for term, other in twins.items()}
    by_term = {term: name for name, term in terms.items()}
    for variable in (v for v in wanted if v.name not in columns):
        name = by_term.get(variable.term)
        if not name and variable.file_unit is not None:
            name = by_term.get(twins.get(variable.term, ""))
        quantity = model.predictor.quantities.get(variable.name)
        if not name and (quantity := quantity or before_cutting(variable, model.study)):
            spare = [n for n in names if n not in columns.values()]
            name = _in_another_unit(quantity, spare) or _same_measurement(model, quantity, spare)
        if name and name not in columns.values():
            columns[variable.name] = name
    return columns


def in_models_sexes(column: Column, variable: Variable) -> Column:
    """A column of sexes in the variable's levels, however each of the two is coded."""
    theirs, ours = sex_codes(column.name) or sex_codes(column.label), sex_codes(variable.name)
    by_sex = {sex: level for level in variable.levels if (sex := sex_of(level, ours))}
    by_spelling = {fold(level): level for level in variable.levels}
    if variable.kind == "yes-no":
        by_spelling = dict.fromkeys(YES, "yes") | dict.fromkeys(NO - {"f"}, "no")

    def translated(level: str) -> str | None:
        sex = sex_of(level, theirs)
        if sex and by_sex:
            return by_sex.get(sex)
        if theirs != ours and fold(level) in by_spelling:
            raise InputError(
                f"The model's {quote(variable.name)} and the file's {quote(column.name)} may code "
                f"the sexes differently. If they do not, name the column {quote(variable.name)}."
            )
        return by_spelling.get(fold(level))

    levels = {level: translated(level) for level in column.values.cat.categories}
    values = column.values.astype(object).map(levels).astype(variable.dtype)
    unread = column.values[column.values.notna() & values.isna()].astype("str")
    return replace(column, values=values, unread=unread)


def _namesake(wanted: str, names: Sequence[str]) -> str | None:
    signs = _SIGNS.findall(plain(wanted))
    return find_name(wanted, (name for name in names if _SIGNS.findall(plain(name)) == signs))


def _in_another_unit(quantity: Quantity, names: Sequence[str]) -> str | None:
    """ "Weight (kg)" for "Weight (lb)", but not "neutrophils (%)" for a count."""
    if quantity.papers_term:
        return None
    fitting = []
    for name in names:
        bare, unit = split_unit(name)
        is_alike = loose(bare) == loose(quantity.bare_name) and _namesake(
            quantity.bare_name, [bare]
        )
        if is_alike and (not (unit and quantity.unit) or quantity.conversion(unit)):
            fitting.append(name)
    return fitting[0] if len(fitting) == 1 else None


def _same_measurement(model: SavedModel, quantity: Quantity, names: Sequence[str]) -> str | None:
    """ "Creatinine (mg/dL)" for "CREA", unless the model or the file has two of them."""
    if quantity.papers_term or not (term := quantity.term):
        return None
    others = (own for own in model.predictor.quantities.values() if own is not quantity)
    if any(own.term and own.term.name == term.name for own in others):
        return None
    fitting = [name for name in names if [each.name for each in analytes(name)] == [term.name]]
    return fitting[0] if len(fitting) == 1 else None
