"""The learners that a researcher can choose. The keys are stored in saved models."""

from core.learners.additive.classifier import Additive
from core.learners.bayesian.classifiers import (
    AveragedK2Classifier,
    K2Classifier,
    NaiveBayesClassifier,
    SingleNetworkClassifier,
)
from core.learners.classifier import Classifier
from core.learners.combined import Combined
from core.learners.linear import TunedLogistic
from core.learners.logistic import ReportedLogistic
from core.learners.neural.classifiers import BlendedNetworks, PaperNetwork
from core.learners.points.classifier import PointsScore
from core.learners.polynomial.classifiers import (
    ExactPolynomial,
    RecurrentPolynomial,
    TunedPolynomial,
)
from core.learners.trees import TunedBoosting

LEARNERS: dict[str, type[Classifier]] = {
    "combined": Combined,
    "logistic": ReportedLogistic,
    "points": PointsScore,
    "penalised": TunedLogistic,
    "additive": Additive,
    "trees": TunedBoosting,
    "averaged": AveragedK2Classifier,
    "network": SingleNetworkClassifier,
    "naive_bayes": NaiveBayesClassifier,
    "k2": K2Classifier,
    "tuned": TunedPolynomial,
    "exact": ExactPolynomial,
    "recurrent": RecurrentPolynomial,
    "blend": BlendedNetworks,
    "perceptron": PaperNetwork,
}
# A page lists these only in a study that has them as its own. The command takes them anywhere.
BY_NAME = (
    "penalised",
    "network",
    "naive_bayes",
    "k2",
    "tuned",
    "exact",
    "recurrent",
    "blend",
    "perceptron",
)
