"""A stored setting and its value in words, for saying how two runs or two saved states differ."""

from collections.abc import Mapping

from core.messages.wording import listing, shorten

# Any other is named by its own words, as "always keep" is.
_NAMES = {
    "all_subsets": "every pair and triple of classes",
    "bins": "bins for a number",
    "blocks": "spectra and images used",
    "bounds": "possible results",
    "comparator_is": "kind of score",
    "compare_match": "columns for the compared model",
    "compare_model": "compared model",
    "comparison_preset": "preset for combinations",
    "competing": "competing events",
    "depth": "hidden layers",
    "does_not_apply": "blanks that mean “does not apply”",
    "expert_file": "expert's network",
    "expert_tables": "edits to the expert's tables",
    "expert_weight": "expert's weight, in patients",
    "forbidden": "forbidden arcs",
    "hold_out_where": "hold-out rule",
    "informative_blanks": "blanks used as information",
    "keep": "predictors kept",
    "matches": "files' materials",
    "max_parents": "most parents of a node",
    "merge_rare": "rare classes merged",
    "networks": "networks averaged",
    "outcome_kind": "kind of outcome",
    "paper_max_parents": "most parents in the paper's network",
    "predictor": "estimate for a new material",
    "readings": "kinds of spectrum",
    "required": "required arcs",
    "results": "further result columns",
    "roles": "use of columns",
    "selection": "folds that choose the method",
    "splines": "fitted as curves",
    "start": "start of follow-up",
    "terms": "the paper's variables",
    "time": "follow-up time",
    "where": "rows to include",
}
# Where being unset means something else than "none".
_UNSET = {
    "keep": "all",
    "event": "as the names tell",
    "expert_weight": "not updated",
    "does_not_apply": "found by Bedside",
    "results": "found by Bedside",
    "bounds": "the usual",
}


def setting_name(name: str) -> str:
    return _NAMES.get(name, name.replace("_", " "))


def setting_value(name: str, value: object, titles: Mapping[str, str]) -> str:
    """``titles`` has the words for the values that are keys, such as a model's."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if name in _UNSET and value in (None, "", 0):
        return _UNSET[name]
    if isinstance(value, dict):
        value = [f"{key} {item}" if isinstance(item, str) else key for key, item in value.items()]
    if isinstance(value, list):
        value = listing(" → ".join(map(str, v)) if isinstance(v, list) else v for v in value)
    if isinstance(value, float):
        value = f"{value:.10g}"
    return "none" if value in ("", None) else shorten(titles.get(str(value), str(value)), 80)
