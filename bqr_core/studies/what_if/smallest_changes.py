"""What is the least change that takes a case out of review, or flips its answer?

A beam search over values seen in training: fewer columns first, then shorter moves. Every change of one column is
tried; of larger changes only the promising ones, so a smaller one may exist.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.models.model import Model
from bqr_core.records import Floats, Ints
from bqr_core.scoring.answers import Answers, decide_rows, policy_of
from bqr_core.scoring.familiarity import unfamiliar
from bqr_core.scoring.sentences import decision_names
from bqr_core.stats.policies.policy import NO, REVIEW, YES
from bqr_core.stats.thinning import evenly
from bqr_core.studies.training import Run
from bqr_core.studies.what_if.edits import Edits, change_text, plain
from bqr_core.words import counted, listed
from bqr_core.work import Progress, Work, blocking

MOST_COLUMNS_CHANGED, MOST_SUGGESTIONS = 6, 5
VALUES_PER_NUMBER, MOST_LEVELS = 201, 40
BEAM_WIDTH, BEAM_COLUMNS, BEAM_VALUES = 6, 16, 12
CELLS_AT_ONCE = 1_000_000

Pick = tuple[tuple[str, int], ...]  # (column, place among its options), sorted by column


@dataclass(frozen=True)
class Suggestion:
    edits: Edits
    text: str
    decision: int
    probability: float
    distance: float


@dataclass(frozen=True)
class SmallestChanges:
    suggestions: tuple[Suggestion, ...]
    verdict: str


def observed_values(model: Model, run: Run | None = None) -> dict[str, pd.Series]:
    """Values that each column really took. Without the training rows, the model's own quantiles of them serve."""
    values = {}
    for code in model.needs.codes:
        name = code.column.name
        if len(seen := code.observed(run.training.column(name) if run else None, VALUES_PER_NUMBER, MOST_LEVELS)):
            values[name] = seen
    return values


def smallest_changes(
    model: Model, row: pd.DataFrame, observed: dict[str, pd.Series], locked: Collection[str] = ()
) -> Work[SmallestChanges]:
    """``row`` is one typed row. Each suggestion's decision is the model's own on the changed row."""
    search = _Search(model, row, {name: values for name, values in observed.items() if name not in locked})
    now, names = int(decide_rows(model, row).decisions[0]), decision_names(model)
    if policy_of(model).standing == "uncertified":
        return SmallestChanges((), "No change helps: this policy sends every case to review.")
    if stuck := [name for name in search.strange if name not in search.options]:
        why = f"No change helps while {listed(stuck, joiner='or')} stays unfamiliar. Unlock it, or edit it."
        return SmallestChanges((), why)

    goals = (NO, YES) if now == REVIEW else (YES if now == NO else NO,)
    found = yield from search.reach(goals)
    if not found and now != REVIEW:
        found = yield from search.reach((REVIEW,), towards=goals[0])
    suggestions = _varied([search.suggestion(pick) for pick in found])
    aim = "takes this case out of review" if now == REVIEW else f"flips this case to {names[goals[0]]}"
    failure = f"No change to {counted(search.most_columns, 'unlocked column')} or fewer was found that {aim}."
    if not suggestions:
        return SmallestChanges((), failure if search.options else "No column is free to change.")
    best = suggestions[0]
    if best.decision == REVIEW:
        return SmallestChanges(suggestions, f"{failure} These send it to review.")
    return SmallestChanges(suggestions, f"The smallest change found that {aim}: {best.text}.")


class _Search:
    def __init__(self, model: Model, row: pd.DataFrame, options: dict[str, pd.Series]) -> None:
        self.model, self.row, self.options = model, row.reset_index(drop=True), options
        self.distances = {name: model.needs[name].distances(row[name], options[name]) for name in options}
        self.strange = [finding.code.column.name for finding in unfamiliar(model, row).findings]
        self.most_columns = min(len(options), MOST_COLUMNS_CHANGED + len(self.strange))

    def reach(self, goals: tuple[int, ...], towards: int | None = None) -> Work[list[Pick]]:
        """Changes that end in each of ``goals``, none of which holds another."""
        # Unfamiliar cells have to change whatever else does, so the search starts with each at its nearest value.
        start = tuple(sorted((name, int(self.distances[name].argmin())) for name in self.strange))
        every = [(name, place) for name, far in self.distances.items() for place in np.flatnonzero(far).tolist()]
        first = self._extended([start], every)
        if not first:
            return []
        first_results = yield from blocking(self._results, first)
        found: list[Pick] = []
        for turn, goal in enumerate(goals):
            sign = 1 if (goal if towards is None else towards) == YES else -1
            picks, (log_odds, decisions) = first, first_results
            moves, reached = self._strongest(first, sign * log_odds, start), list[Pick]()
            for depth in range(1, MOST_COLUMNS_CHANGED + 1):
                yield Progress((turn + depth / (MOST_COLUMNS_CHANGED + 1)) / len(goals), counted(depth, "column"))
                hits = sorted((picks[hit] for hit in np.flatnonzero(decisions == goal)), key=self._size)
                for hit in _one_for_each_set(hits):
                    if len(reached) < MOST_SUGGESTIONS and not _holds_any(hit, reached):
                        reached.append((yield from blocking(self._shrunk, hit, goal)))
                ranked = (picks[place] for place in np.argsort(-sign * log_odds, kind="stable"))
                beam = _one_for_each_set(pick for pick in ranked if not _holds_any(pick, reached))[:BEAM_WIDTH]
                picks = [pick for pick in self._extended(beam, moves) if not _holds_any(pick, reached)]
                if len(reached) >= MOST_SUGGESTIONS - len(goals) or not picks or depth == MOST_COLUMNS_CHANGED:
                    break
                log_odds, decisions = yield from blocking(self._results, picks)
            found += reached
        return found

    def suggestion(self, pick: Pick) -> Suggestion:
        values, decided = {name: self.options[name][place] for name, place in pick}, self._decide([pick])
        return Suggestion(
            edits={name: plain(value) for name, value in values.items()},
            text="; ".join(change_text(name, self.row[name][0], value) for name, value in values.items()),
            decision=int(decided.decisions[0]),
            probability=float(decided.prediction.probability[0]),
            distance=self._size(pick)[1],
        )

    def _size(self, pick: Pick) -> tuple[int, float]:
        return len(pick), float(sum(self.distances[name][place] for name, place in pick))

    @staticmethod
    def _extended(picks: list[Pick], moves: list[tuple[str, int]]) -> list[Pick]:
        return list(
            dict.fromkeys(tuple(sorted((dict(pick) | dict([move])).items())) for pick in picks for move in moves)
        )

    def _strongest(self, picks: list[Pick], gains: Floats, start: Pick) -> list[tuple[str, int]]:
        """Moves worth combining: the columns that help most alone, each at its best value and some others."""
        best: dict[str, int] = {}
        for index in np.argsort(-gains, kind="stable"):
            for name, place in set(picks[index]) - set(start):
                best.setdefault(name, place)
        return [
            (name, place)
            for name in list(best)[:BEAM_COLUMNS]
            for place in sorted({best[name], *evenly(len(self.options[name]), BEAM_VALUES).tolist()})
            if self.distances[name][place]
        ]

    def _shrunk(self, pick: Pick, goal: int) -> Pick:
        """Pull columns back, or drop them, for as long as the goal is still reached."""
        while len(pick) > 1:
            nearer = [
                (name, place)
                for name, own in pick
                for place in np.flatnonzero(self.distances[name] < self.distances[name][own]).tolist()
                if self.distances[name][place]
            ]
            tried = [*self._extended([pick], nearer), *(pick[:left] + pick[left + 1 :] for left in range(len(pick)))]
            if not (hits := [tried[hit] for hit in np.flatnonzero(self._results(tried)[1] == goal)]):
                break
            pick = min(hits, key=self._size)
        return pick

    def _results(self, picks: list[Pick]) -> tuple[Floats, Ints]:
        size = max(256, CELLS_AT_ONCE // self.row.shape[1])
        parts = [self._decide(picks[start : start + size]) for start in range(0, len(picks), size)]
        return np.hstack([part.prediction.log_odds for part in parts]), np.hstack([part.decisions for part in parts])

    def _decide(self, picks: list[Pick]) -> Answers:
        places: dict[str, Ints] = {}
        for index, pick in enumerate(picks):
            for name, place in pick:
                if name not in places:
                    places[name] = np.full(len(picks), -1)
                places[name][index] = place
        rows = self.row.iloc[np.zeros(len(picks), dtype=int)].reset_index(drop=True)
        for name, chosen in places.items():
            rows[name] = pd.concat([self.options[name], self.row[name].astype(self.options[name].dtype)]).array[chosen]
        return decide_rows(self.model, rows)


def _columns(pick: Pick) -> frozenset[str]:
    return frozenset(name for name, _ in pick)


def _one_for_each_set(picks: Iterable[Pick]) -> list[Pick]:
    """The first pick for each set of columns."""
    first: dict[frozenset[str], Pick] = {}
    for pick in picks:
        first.setdefault(_columns(pick), pick)
    return list(first.values())


def _holds_any(pick: Pick, others: list[Pick]) -> bool:
    return any(_columns(other) <= _columns(pick) for other in others)


def _varied(suggestions: list[Suggestion]) -> tuple[Suggestion, ...]:
    """The smallest few, with the smallest for each answer among them."""
    ordered = sorted(suggestions, key=lambda each: (len(each.edits), each.distance))
    leaders = {each.decision: place for place, each in reversed(list(enumerate(ordered)))}.values()
    kept = list(dict.fromkeys([*leaders, *range(len(ordered))]))[:MOST_SUGGESTIONS]
    return tuple(ordered[place] for place in sorted(kept))
