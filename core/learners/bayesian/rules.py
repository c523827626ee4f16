"""An expert's rules for the search, by the names of columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from core.data.words import find_name
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.networks.knowledge import Knowledge

NamedArcs = tuple[tuple[str, str], ...]
Tiers = tuple[tuple[str, ...], ...]


@dataclass(frozen=True, kw_only=True)
class ArcRules:
    tiers: Tiers = ()
    required: NamedArcs = ()
    forbidden: NamedArcs = ()

    @property
    def names(self) -> list[str]:
        groups = (*self.tiers, *self.required, *self.forbidden)
        return list(dict.fromkeys(name for group in groups for name in group))

    def among(self, nodes: Collection[str]) -> "ArcRules":
        """Without what they say of other columns."""
        known = {name for name in self.names if find_name(name, nodes)}
        return ArcRules(
            tiers=tuple(tuple(name for name in tier if name in known) for tier in self.tiers),
            required=tuple(arc for arc in self.required if known.issuperset(arc)),
            forbidden=tuple(arc for arc in self.forbidden if known.issuperset(arc)),
        )

    def numbered(self, nodes: Sequence[str]) -> Knowledge:
        """The last of ``nodes`` is the outcome, which comes first unless a rule says otherwise."""
        number = {name: node_number(name, nodes) for name in self.names}
        return Knowledge(
            first=len(nodes) - 1,
            tiers=tuple(tuple(number[name] for name in tier) for tier in self.tiers),
            required=tuple((number[parent], number[child]) for parent, child in self.required),
            forbidden=tuple((number[parent], number[child]) for parent, child in self.forbidden),
        )

    def methods(self) -> list[str]:
        tiers = [listing(tier, most=len(tier)) for tier in self.tiers if tier]
        sentences = []
        if len(tiers) > 1:
            numbered = "; ".join(f"({at}) {tier}" for at, tier in enumerate(tiers, 1))
            sentences.append(f"No arc could go back to an earlier one of these tiers: {numbered}.")
        for kind, arcs in (("Required", self.required), ("Forbidden", self.forbidden)):
            if arcs:
                sentences.append(f"{kind} arcs: {'; '.join(' → '.join(arc) for arc in arcs)}.")
        if not sentences:
            return []
        return [" ".join(["The researcher set rules for the search.", *sentences])]


def node_number(name: str, nodes: Sequence[str]) -> int:
    found = find_name(name, nodes)
    if found is None:
        raise InputError(f"The settings name {quote(name)}, which is not in the network.")
    return nodes.index(found)
