"""A held-out result in words, for classifiers and for bone alike."""

from core.evaluation.estimate import Estimate


def verdict(
    subject: str,
    against_base: Estimate,
    base: str,
    figures: str,
    *,
    advice: str,
    against_linear: Estimate | None = None,
    linear: str = "",
) -> str:
    """The bad news first. The estimates are the model's loss less each yardstick's."""
    base = f"{base} ({figures})" if figures else base
    if not against_base.is_below_zero:
        fails = "does worse" if against_base.is_above_zero else "is not shown to be better"
        return f"{subject} {fails} than {base}. {advice}"
    if against_linear is None:
        return f"{subject} beats {base}."
    return f"{subject} beats {base}. {standing(against_linear, linear)}"


def standing(difference_in_loss: Estimate, rival: str) -> str:
    if difference_in_loss.is_below_zero:
        return f"It also beats {rival}."
    if difference_in_loss.is_above_zero:
        return f"It does worse than {rival}."
    return f"It cannot be told apart from {rival}."


def yardstick_methods(base: str, linear: str, loss: str, subjects: str, tuned_on: str = "") -> str:
    """For a report's methods."""
    return (
        "All that is learned from data was learned inside the training fold. The yardsticks are "
        f"{base} and {linear}, whose penalty was tuned on {tuned_on or loss} in inner folds. "
        "Whether a value was recorded reached them only if listed as a predictor. A model beats "
        f"another when the 95% interval of their paired difference in {loss}, from resampling "
        f"{subjects}, lies below zero."
    )
