"""Finding the blanks that another predictor explains, and taking them as "does not apply"."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data.applicability import Inapplicable, with_stand_ins
from core.data.cells.names import names_something_shared
from core.data.cells.scales import baseline
from core.data.cohort import AnyCohort, Cohort
from core.data.orders import is_order_chosen, reference_of
from core.data.words import find_name
from core.execution.deferred import scipy
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote, rounded

_MOSTLY = 0.8  # of a level's rows are blank, for it to be offered
_ALL_BUT_SLIPS = 0.98
_RECORDED_ELSEWHERE = 0.5
_FEWEST_RECORDED = 10
_LEVEL_BY_CHANCE, _BY_CHANCE = 0.01, 1e-6


def with_inapplicable_blanks(cohort: AnyCohort, chosen: Collection[str] | None) -> AnyCohort:
    """Of the columns that were ``chosen``, or else of those that leave no doubt."""
    wanted = None if chosen is None else [_predictor(name, cohort) for name in chosen]
    X, flags = cohort.X, cohort.recorded_flags
    blanks = X.isna().sum().drop(list(flags.values())).sort_values(kind="stable")
    categories = [name for name in X.select_dtypes("category") if name not in flags]
    codes = {name: X[name].cat.codes.to_numpy() for name in categories}
    rules, explained, notes = {}, [], []
    for name in blanks.index[blanks > 0]:
        # One with more blanks cannot explain it, so the rules have an order and no circle.
        earlier = {
            c: own for c, own in codes.items() if c != name and (own < 0).sum() < blanks[name]
        }
        if not (found := _explanation(X, name, earlier)):
            continue
        rule = Inapplicable(column=found[0], levels=found[1], stand_in=0)
        rows = rule.rows(X)
        explained.append(name)
        if _is_plain(X, name, rule) if wanted is None else name in wanted:
            stand_in = _usual(X[name][~rows], is_order_chosen(cohort.sources.get(name)))
            rules[name] = rule.model_copy(update={"stand_in": stand_in})
            notes.append(_taken(cohort, name, rules[name], X[name][rows]))
            likeliest = str(X[rule.column][~rows].mode()[0])
            X = with_stand_ins(X, {name: rules[name]})
            rules[name] = rules[name].model_copy(update={"likeliest": likeliest})
            if name in codes:
                codes[name] = X[name].cat.codes.to_numpy()
        elif wanted is None:
            notes.append(_offered(name, rule, X[name][rows]))
    if unexplained := [name for name in wanted or () if name not in explained]:
        raise InputError(
            f"The blanks of {listing(map(quote, unexplained))} cannot mean “does not apply”. That "
            "takes a yes-no or category predictor that tells where they are, and the models must "
            "not already draw on their being blank."
        )
    if not explained:
        return cohort
    return replace(
        cohort,
        X=X,
        unpooled=cohort.as_recorded,
        inapplicable=rules,
        explained_blanks=tuple(explained),
        notes=(*cohort.notes, *notes),
    )


def stand_in_sentence(cohort: Cohort, name: str, rule: Inapplicable) -> str:
    """In the unit that the user gave."""
    if isinstance(rule.stand_in, str):
        value = quote(rule.stand_in)
    else:
        value = rounded(float(cohort.conversion(name).undo(rule.stand_in)))
    return f"Where {_condition(rule)}, {quote(name)} does not apply, and counts as {value}."


def _predictor(wanted: str, cohort: Cohort) -> str:
    if (name := find_name(wanted, cohort.X)) is None:
        raise InputError(
            f"The blanks of {quote(wanted)} cannot mean “does not apply”: it is not a predictor."
        )
    return name


def _explanation(
    X: pd.DataFrame, name: str, categories: dict[str, np.ndarray]
) -> tuple[str, tuple[str, ...]] | None:
    """The category, and its levels, that best tell where the column is blank."""
    is_blank = X[name].isna().to_numpy()
    share, best, found = is_blank.mean(), 0, None
    for column, codes in categories.items():
        sizes = np.bincount(codes + 1)[1:]
        blanks = np.bincount(codes + 1, is_blank)[1:]
        is_empty = (blanks >= _MOSTLY * sizes) & (sizes > 0)
        if not is_empty.any():
            continue
        is_empty &= scipy.stats.binom.sf(blanks - 1, sizes, share) < _LEVEL_BY_CHANCE
        explained, rows = blanks[is_empty].sum(), sizes[is_empty].sum()
        recorded, rest = (sizes - blanks)[~is_empty].sum(), sizes[~is_empty].sum()
        merit = explained - (rows - explained)
        if (
            merit > best
            and recorded >= max(_FEWEST_RECORDED, _RECORDED_ELSEWHERE * rest)
            and scipy.stats.hypergeom.sf(explained - 1, len(X), is_blank.sum(), rows) < _BY_CHANCE
        ):
            best, found = merit, (column, tuple(X[column].cat.categories[np.flatnonzero(is_empty)]))
    return found


def _is_plain(X: pd.DataFrame, name: str, rule: Inapplicable) -> bool:
    """A few values are slips after a "no" or a "never". Elsewhere they show that it can apply."""
    share = X[name][rule.rows(X)].isna().mean()
    is_none = rule.levels == (baseline(list(X[rule.column].cat.categories)),)
    return bool(share >= (_ALL_BUT_SLIPS if is_none else 1))


def _usual(values: pd.Series, is_ordered: bool) -> float | str:
    """The explaining column's odds ratio is then for a usual patient, and not for a size of 0."""
    if values.dtype != float:
        return reference_of(values, is_chosen=is_ordered)
    median = values.median()
    size = min(values.std(), abs(median)) or 1  # rounded to two digits of this
    return float(round(median, 1 - int(np.floor(np.log10(size)))))


def _condition(rule: Inapplicable) -> str:
    return f"{quote(rule.column)} is {' or '.join(map(quote, rule.levels))}"


def _taken(cohort: Cohort, name: str, rule: Inapplicable, own: pd.Series) -> Note:
    rows = count(len(own), "row")
    if own.count():
        rows += f", of which {own.count():,} had a value that is not used"
    change = "If those values exist and are only unknown, change this under Settings."
    return Note(
        Topic.MISSING,
        f"{quote(name)} does not apply to {rows}, as {quote(rule.column)} tells, and is not "
        f"guessed there.",
        f"{stand_in_sentence(cohort, name, rule)} That is {rows}, so {quote(rule.column)} compares "
        f"them with patients who have that value.",
    ).advising(change)


def _offered(name: str, rule: Inapplicable, own: pd.Series) -> Note:
    """A hospital that seldom records something leaves nothing to decide."""
    blank = f"{quote(name)} is blank in {own.isna().sum():,} of the {len(own):,} rows"
    taken = "It is taken as unknown there."
    return Note(
        Topic.MISSING if names_something_shared(rule.column) else Topic.DECISION,
        f"{blank} that {quote(rule.column)} sets apart. {taken}",
        f"{blank} where {_condition(rule)}. {taken}",
    ).advising("If it does not apply to them, say so under Settings.")
