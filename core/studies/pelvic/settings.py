"""The pelvic study's choices, with an expert's rules and an expert's network."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, model_validator
from pydantic_core import PydanticCustomError

from core.analysis.model_settings import ModelSettings
from core.evaluation.evaluate import Entry
from core.learners.bayesian.classifiers import AveragedK2Classifier
from core.learners.bayesian.expert import Expert
from core.learners.bayesian.rules import ArcRules, node_number
from core.messages.errors import InputError
from core.messages.wording import quote
from core.networks.files import checked_table, read_network
from core.networks.network import Network

ONE_NETWORK = "network"  # the model that is the drawn network itself


class Settings(ModelSettings):
    model: str = "averaged"
    does_not_apply: tuple[str, ...] | None = ()  # or else the form could not work offline
    safe_signs: tuple[str, ...] = ()  # besides those that are known to be safe
    never_suggest: tuple[str, ...] = ()  # besides the signs that are known to do harm
    attachments: dict[str, bytes] = Field(default={}, exclude=True, repr=False)
    expert_file: str = ""  # the attachment that is an expert's network
    expert_tables: dict[str, tuple[float, ...]] = Field(default={})  # as edited, row by row
    expert_weight: float | None = Field(default=None, gt=0, le=1e6)  # None: it is not updated

    tied_to_outcome = (*ModelSettings.tied_to_outcome, "never_suggest")
    own_models: ClassVar = {
        "averaged": "Averaged networks",
        "paper": "The paper's network",
        "naive_bayes": "Naive Bayes",
    }
    paper_model = "k2"

    def offered(self) -> dict[str, str]:
        own = {**self.own_models, ONE_NETWORK: "The drawn network"}
        return own | {key: title for key, title in super().offered().items() if key not in own}

    @property
    def rules(self) -> ArcRules:
        return self.configured(AveragedK2Classifier).rules

    @property
    def expert(self) -> Expert | None:
        if not self.expert_file:
            return None
        network = expert_network(self.expert_file, self.attachments, self.expert_tables)
        return Expert(network, self.expert_weight)

    @property
    def levels_are_given(self) -> bool:
        return self.model == ONE_NETWORK and bool(self.expert_file)

    def attached_names(self) -> list[str]:
        return [self.expert_file] if self.expert_file else []

    def entry(self, model: str, **parameters: object) -> Entry:
        entry = super().entry(model, expert=self.expert, **parameters)
        if model != ONE_NETWORK or not self.expert_file:
            return entry
        label = "The expert's network" + (", updated" if self.expert_weight else "")
        return Entry(label, entry.learner, is_optional=entry.is_optional)

    @model_validator(mode="before")
    @classmethod
    def _an_attachment_is_the_model(cls, given: Any) -> Any:
        """Unless the choices say otherwise."""
        if not isinstance(given, dict) or not given.get("attachments") or "expert_file" in given:
            return given
        if len(given["attachments"]) > 1:
            raise PydanticCustomError("attachments", "Attach one network, not several files")
        return {"model": ONE_NETWORK, "expert_file": next(iter(given["attachments"]))} | given


def expert_network(
    name: str, files: Mapping[str, bytes], edited: Mapping[str, Sequence[float]]
) -> Network:
    if name not in files:
        raise InputError(
            f"The expert's network {quote(name)} is not kept with a study. Open it again.",
            "Give it with --attach.",
        )
    network = read_network(name, files[name])
    for node_name, values in edited.items():
        node = node_number(node_name, network.names)
        before = network.families[node].table
        if len(values) != before.size:
            raise InputError(f"The table of {quote(node_name)} needs {before.size:,} numbers.")
        network = network.with_table(
            node, checked_table(np.reshape(values, before.shape), node_name)
        )
    return network
