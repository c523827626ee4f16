"""The two models that every classifier is set against."""

from core.evaluation.evaluate import Entry
from core.evaluation.held_out import BASE_RATE, LINEAR
from core.learners.base_rate import BaseRate
from core.learners.linear import TunedLogistic

YARDSTICKS = {
    LINEAR: Entry(TunedLogistic.title, TunedLogistic()),
    BASE_RATE: Entry("Base rate", BaseRate()),
}
