"""When to choose each model, by its key. A key means the same in every kind of outcome."""

_REGRESSION = "For a paper that reports each predictor's effect, or to get an equation."
_AS_PUBLISHED = "Only to reproduce the paper."

WHEN_TO_CHOOSE = {
    "combined": "When accuracy matters most, or if in doubt. It pools several kinds of model.",
    "logistic": _REGRESSION,
    "cox": _REGRESSION,
    "linear": _REGRESSION,
    "points": "For a score to add up by hand. It may give up some accuracy.",
    "penalised": "For many predictors and few patients, when no P values are needed.",
    "additive": "To see each predictor's effect as a curve, where a straight line will not do.",
    "trees": "For a large table whose predictors act together. It cannot be read.",
    "averaged": "For signs that are often not assessed. It is steadier than one network.",
    "network": "To predict with one network that you can read, arc by arc.",
    "naive_bayes": "For very few patients, if the signs do not repeat one another.",
    "tuned": "For a few lab values that act together. It guards against overfitting.",
    "blend": "For many measurements whose effects may bend. Regression steadies it.",
    "k2": _AS_PUBLISHED,
    "perceptron": _AS_PUBLISHED,
    "exact": f"{_AS_PUBLISHED} It overfits a small table.",
    "recurrent": "Only to reproduce the paper's step-by-step way of solving it.",
}
