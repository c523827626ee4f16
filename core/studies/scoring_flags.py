"""How a file was read and matched to a saved model, as the flags of ``bedside predict``."""

from dataclasses import replace

from core.data import ColumnOptions, ReadOptions, Table
from core.scoring.matching import Matches
from core.studies.reading_flags import as_words, reading_flags
from core.studies.withholding import WITHHELD, reading_without_identifiers


def scoring_flags(table: Table, options: ReadOptions, matches: Matches) -> list[str]:
    """For a report, and so without what may name a patient."""
    columns = {name: _for_predict(own) for name, own in options.columns.items()}
    reading = reading_without_identifiers(replace(options, columns=columns), table)
    pairs = [
        "=".join(name.replace("=", r"\=") for name in pair[::-1])
        for pair in matches.columns.items()
    ]
    return as_words([*reading_flags(reading), ("match", pairs), ("ignore", matches.ignored)])


def _for_predict(own: ColumnOptions) -> ColumnOptions:
    """A word that stands for none of the model's levels may be anything, even a name."""
    unknown = [*own.missing, *(cell for cell, level in own.level_names.items() if not level)]
    codes = tuple(WITHHELD if any(map(str.isalpha, code)) else code for code in unknown)
    return replace(own, missing=codes, label="", group="", cuts=(), order=())
