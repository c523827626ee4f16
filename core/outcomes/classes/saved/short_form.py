"""A saved model that asks only for the predictors that its learner kept."""

from collections.abc import Collection

from core.storage.format import SavedModel


def asking_only(model: SavedModel, kept: Collection[str]) -> SavedModel:
    """Besides those, it asks for what tells whether they were recorded or apply, and for any
    category of one level, such as the sex of a study of men, by which it refuses other patients.
    """
    flags = {flag: name for flag, name in model.recorded_flags.items() if flag in kept}
    needed = {*kept, *flags.values()}
    for name, rule in reversed(model.inapplicable.items()):
        if name in needed:
            needed.add(rule.column)
    return model.changed(
        inapplicable={name: rule for name, rule in model.inapplicable.items() if name in needed},
        variables=tuple(v for v in model.variables if v.name in needed or len(v.levels) == 1),
        class_means={name: own for name, own in model.class_means.items() if name in kept},
        recorded_flags=flags,
        never_suggest=tuple(name for name in model.never_suggest if name in needed),
    )
