"""The rows that a network learns from, and samples of them that ignore the file's order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pandas.util import hash_array


@dataclass(frozen=True, kw_only=True, eq=False)
class Cases:
    """In a classifier, the class is the last node."""

    names: tuple[str, ...]
    states: tuple[tuple[str, ...], ...]
    codes: np.ndarray  # (rows, nodes): each state's number, or -1 where it is unknown
    groups: np.ndarray  # (rows,): the rows of one patient have one number

    @property
    def n_states(self) -> list[int]:
        return [len(labels) for labels in self.states]

    @cached_property
    def by_name(self) -> list[int]:
        """The nodes, in an order that does not depend on that of the columns."""
        return sorted(range(len(self.names)), key=self.names.__getitem__)

    def subsamples(self, times: int, share: float, random: np.random.Generator) -> np.ndarray:
        """(times, rows) masks, each of ``share`` of the patients.

        They are drawn without replacement: to a search, repeated rows look like dependence.
        """
        patient = self._patients_by_content
        patients = patient.max() + 1
        chosen = np.arange(patients) < round(share * patients)
        return random.permuted(np.tile(chosen, (times, 1)), axis=1)[:, patient]

    def shuffled(self, random: np.random.Generator) -> np.ndarray:
        """The codes with the patients in a random order, and each one's rows together."""
        patient = self._patients_by_content
        place = random.permutation(patient.max() + 1)[patient]
        return self.codes[np.lexsort((self._row_hashes, place))]

    @cached_property
    def _row_hashes(self) -> np.ndarray:
        of_row = np.zeros(len(self.codes), np.uint64)
        for name, labels, codes in zip(self.names, self.states, self.codes.T, strict=True):
            findings = [*(f"{name} = {label}" for label in labels), name]  # the last is code -1
            of_row += hash_array(np.array(findings, object), categorize=False)[codes]
        return of_row

    @cached_property
    def _patients_by_content(self) -> np.ndarray:
        """Number each row's patient by a hash of their findings, and not by their place."""
        patient = np.unique(self.groups, return_inverse=True)[1]
        of_patient = np.zeros(patient.max() + 1, np.uint64)
        np.add.at(of_patient, patient, hash_array(self._row_hashes))
        return np.argsort(np.argsort(of_patient))[patient]
