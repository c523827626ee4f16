"""A saved model of the time to an event."""

from typing import ClassVar

import pandas as pd

from core.learners.survival.catalogue import LEARNERS
from core.outcomes.time.outcome import TimeToEvent
from core.scoring.learned import LearnedModel


class SavedTimes(LearnedModel):
    outcome: TimeToEvent

    learners: ClassVar = LEARNERS

    def for_a_file(self, predictions: pd.DataFrame) -> pd.DataFrame:
        return predictions[["risk"]].round(15)
