"""Which of a model's levels each spelling in a new file stands for."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd
from scipy.special import bdtrc

from core.data.rare import FEWEST_ALIKE, OTHER
from core.data.sexes import sex_legend, sex_of
from core.data.table import Column, find_name
from core.data.variable import Variable
from core.data.words import MISSING, NO, YES, fold, tidy
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote
from core.scoring.matching import namesake
from core.scoring.new_cases import Spelling

_MOST_SPELLINGS = 60
_TOO_OFTEN = 1e-3


def in_models_sexes(column: Column, variable: Variable) -> Column:
    """A column of sexes in the variable's levels. Codes that nothing explains are left unread."""
    theirs, ours = sex_legend(column.name) or sex_legend(column.label), sex_legend(variable.name)
    by_sex, by_spelling = _by_sex(variable), _by_spelling(variable)

    def translated(level: str) -> str | None:
        sex = sex_of(level, theirs)
        if sex and by_sex:
            return by_sex.get(sex)
        return by_spelling.get(fold(level)) if theirs == ours else None

    levels = {level: translated(level) for level in column.values.cat.categories}
    values = column.values.astype(object).map(levels).astype(variable.dtype)
    unread = column.values[column.values.notna() & values.isna()].astype("str")
    return replace(column, values=values, unread=unread)


def check_sexes_are_told(column: Column, variable: Variable) -> None:
    if any(fold(level) in _by_spelling(variable) for level in column.unread.unique()):
        raise InputError(
            f"The model's {quote(variable.name)} and the file's {quote(column.name)} may code "
            "the sexes differently. Match their levels.",
            "Give --level COLUMN=LEVEL=NAME for each.",
        )


def with_levels_matched(
    column: Column, variable: Variable, cells: pd.Series, chosen: Mapping[str, str]
) -> Column:
    """``chosen`` is the user's: a spelling -> its level, or nothing for unknown."""
    written = cells.dropna().unique()
    present, strays = set(map(fold, written)), set(map(fold, column.unread.unique()))
    levels = {
        fold(cell): level
        for cell in written[:_MOST_SPELLINGS]
        if (level := _evident_level(cell, variable, is_stray=fold(cell) in strays))
        and fold(level) != fold(cell)
    }
    levels |= {fold(old): _named_level(new, variable) for old, new in chosen.items()}
    if not (levels := {old: new for old, new in levels.items() if old in present}):
        return column
    matched = cells.map({cell: levels.get(fold(cell)) for cell in written}).dropna()
    values = column.values.copy()
    values.loc[matched.index] = matched.where(matched != "").astype(values.dtype)
    shown = {fold(cell): tidy(cell) for cell in written}
    said = listing(
        f"{quote(shown[old])} as {quote(new) if new else 'unknown'}" for old, new in levels.items()
    )
    outdated = (Topic.MISSING, Topic.SPELLING)
    notes = (
        *(note for note in column.notes if note.topic not in outdated),
        Note(Topic.SPELLING, "its levels were matched to the model's.", f"read {said}."),
    )
    unread = column.unread.drop(matched.index, errors="ignore")
    return replace(column, values=values, unread=unread, notes=notes)


def spellings(column: Column, cells: pd.Series) -> list[Spelling]:
    """How each of the file's commonest spellings was read, with the unmatched first."""
    rows = pd.DataFrame({"cell": cells, "level": column.values.astype(object).fillna("")})
    rows["is_matched"] = ~rows.index.isin(column.unread.index)
    found: dict[str, Spelling] = {}
    for (cell, level, is_matched), _ in rows.value_counts().items():
        if (key := fold(cell)) and (level or key not in MISSING):
            found.setdefault(key, Spelling(tidy(cell), level if is_matched else None))
    return sorted(found.values(), key=lambda one: one.level is not None)[:_MOST_SPELLINGS]


def may_have_been_rare(column: Column, trained_on: int) -> set[str]:
    """The unknown levels that may be among those that training pooled.

    Beside all the model's levels, none can be a misspelt one. Otherwise they must be few.
    """
    strays, known = column.unread.value_counts(), column.values.count()
    if column.values.value_counts().drop(OTHER, errors="ignore").all():
        return set(strays.index)
    if not known and len(column.unread) >= FEWEST_ALIKE:
        return set()
    share = min(1, FEWEST_ALIKE / trained_on)
    return set(strays.index[bdtrc(strays - 1, known + strays.sum(), share) > _TOO_OFTEN])


def _evident_level(cell: str, variable: Variable, *, is_stray: bool) -> str | None:
    """The same sex in other words, or the same words with other punctuation."""
    by_sex = _by_sex(variable)
    if (sex := sex_of(cell, {})) and len(by_sex) == min(2, len(variable.levels)):
        is_its_own = variable.recoding and fold(cell) in map(fold, variable.recoding.names)
        return None if is_its_own else by_sex.get(sex)
    is_words = not any(map(str.isdigit, cell))
    return namesake(cell, variable.levels) if is_stray and is_words else None


def _named_level(name: str, variable: Variable) -> str:
    level = find_name(name, variable.levels) or _by_spelling(variable).get(fold(name))
    if level is None and fold(name) not in MISSING:
        raise InputError(
            f"The model's {quote(variable.name)} has no level {quote(name)}. It has "
            f"{listing(map(quote, variable.levels), most=30)}."
        )
    return level or ""


def _by_sex(variable: Variable) -> dict[str, str]:
    """Empty if two levels are one sex, as they then stand for something else."""
    codes = sex_legend(variable.name)
    sexes = {level: sex for level in variable.levels if (sex := sex_of(level, codes))}
    by_sex = {sex: level for level, sex in sexes.items()}
    return by_sex if len(by_sex) == len(sexes) else {}


def _by_spelling(variable: Variable) -> dict[str, str]:
    if variable.kind == "yes-no":
        return dict.fromkeys(YES, "yes") | dict.fromkeys(NO - {"f"}, "no")
    return {fold(level): level for level in variable.levels}
