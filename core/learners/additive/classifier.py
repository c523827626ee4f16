"""The additive learner."""

from core.data.folds import INNER_FOLDS
from core.learners.additive.fitting import AdditiveFit
from core.learners.additive.model import AdditiveModel
from core.learners.classifier import Classifier, Sample
from core.learners.completed import BLANKS_METHOD, CompletedSample


class Additive(Classifier[AdditiveModel]):
    title = "Additive model"
    stored = AdditiveModel

    def learn(self, sample: Sample) -> AdditiveModel:
        fit = AdditiveFit(CompletedSample.of(sample, self.random_state))
        return fit.tested.model.model_copy(update={"curves": fit.curves(sample.X)})

    def methods(self) -> list[str]:
        return [
            "The additive model was a logistic regression with a smooth curve for each number. "
            "How far each predictor's line, and each curve's bends, were shrunk was estimated "
            "from the marginal likelihood, and the scale of the log-odds was corrected in "
            f"{INNER_FOLDS} inner folds.",
            BLANKS_METHOD,
        ]
