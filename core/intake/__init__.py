"""File -> table. Every page and command reads through here."""

from core.intake.cohort import Cohort, make_cohort
from core.intake.options import ColumnOptions, Kind, ReadOptions
from core.intake.reader import read_table
from core.intake.roles import Role, Roles, correct_roles, suggest_outcome, suggest_roles
from core.intake.table import Column, Question, Table

__all__ = [
    "Cohort",
    "Column",
    "ColumnOptions",
    "Kind",
    "Question",
    "ReadOptions",
    "Role",
    "Roles",
    "Table",
    "correct_roles",
    "make_cohort",
    "read_table",
    "suggest_outcome",
    "suggest_roles",
]
