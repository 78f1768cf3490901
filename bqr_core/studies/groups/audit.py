"""All that is said of groups and weak spots, gathered once for the command and the report."""

from collections.abc import Sequence
from dataclasses import dataclass

from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.groups import sentences
from bqr_core.studies.groups.breakdown import Breakdown, breakdown
from bqr_core.studies.groups.proxies import find_proxies, in_use_note, protected_looking
from bqr_core.studies.groups.weak_spots import WeakSpots, weak_spots
from bqr_core.studies.training import Run


@dataclass(frozen=True, eq=False)
class GroupAudit:
    """``proxies`` says what stands in for each protected column, and ``in_use`` which inputs look protected."""

    breakdowns: tuple[Breakdown, ...]
    proxies: dict[str, str]
    in_use: tuple[str, ...]
    weak_spots: WeakSpots
    caveats: tuple[str, ...]

    def details(self, result: Breakdown) -> tuple[str, ...]:
        return (*sentences.details(result), *filter(None, [self.proxies.get(result.column)]))

    @property
    def warnings(self) -> tuple[str, ...]:
        """The largest clear gap in each protected column that has one."""
        protected = (result for result in self.breakdowns if result.column in self.proxies)
        return tuple(sentences.verdict(result) for result in protected if result.gaps or result.model_gaps)

    @property
    def group_lines(self) -> tuple[str, ...]:
        lines = [line for result in self.breakdowns for line in (sentences.verdict(result), *self.details(result))]
        return (*lines, *(self.caveats if lines else ()), *self.in_use)

    def weak_spot_lines(self, decision: Decision) -> tuple[str, ...]:
        lines = self.weak_spots.lines(decision)
        return (self.weak_spots.verdict, *lines, *self.caveats) if lines else ()


def audit_groups(run: Run, decision: Decision, columns: Sequence[str] = ()) -> GroupAudit:
    """Of every protected column, and of these others."""
    dataset, looking = run.dataset, protected_looking(run.dataset)
    names = dict.fromkeys((*dataset.choice.roles.protect, *columns))
    return GroupAudit(
        breakdowns=tuple(breakdown(run, decision, name) for name in names),
        proxies={found.protected: found.account for found in find_proxies(dataset)},
        in_use=(in_use_note(looking),) if looking else (),
        weak_spots=weak_spots(run),
        caveats=sentences.caveats(run),
    )
