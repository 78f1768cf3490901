"""Columns with a part to play besides being an input or the target."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from bqr_core.data.columns import Column
from bqr_core.data.names import find_column
from bqr_core.errors import InputError
from bqr_core.records import Bools
from bqr_core.stats.policies.policy import Goal
from bqr_core.words import counted, quoted


@dataclass(frozen=True)
class Roles:
    """The score now in use, the groups to audit, the amount at stake in a case, and how many cases a row stands for.

    Of these, only the amount may also be an input.
    """

    current_score: str | None = None
    protect: tuple[str, ...] = ()
    amount: str | None = None
    weight: str | None = None

    @property
    def not_inputs(self) -> dict[str, str]:
        roles = {self.current_score: "the current score", self.weight: "the rows' weight"}
        return {name: role for name, role in roles.items() if name} | dict.fromkeys(self.protect, "protected")

    def found_in(self, columns: Sequence[Column], target: str) -> "Roles":
        """With the names as the table spells them, or an error if a column cannot play its part."""
        kinds = {column.name: column.kind for column in columns}

        def found(name: str, role: str, numeric: bool = False) -> str:
            if (name := find_column(name, list(kinds))) == target:
                raise InputError(f"{quoted(name)} is the target, so it cannot also be {role}. Choose another column.")
            if kinds[name] == "picture":
                raise InputError(f"{quoted(name)} holds pictures, so it cannot be {role}. Choose another column.")
            if numeric and kinds[name] != "numeric":
                raise InputError(
                    f"{quoted(name)} is read as {kinds[name]}, and {role} must be a number. Choose another column, or "
                    "set its kind to numeric."
                )
            return name

        return Roles(
            current_score=found(self.current_score, "the current score") if self.current_score else None,
            protect=tuple(dict.fromkeys(found(name, "protected") for name in self.protect)),
            amount=found(self.amount, "the amount", numeric=True) if self.amount else None,
            weight=found(self.weight, "the weight", numeric=True) if self.weight else None,
        )

    def among(self, names: Collection[str]) -> "Roles":
        """Without the columns that are not among these."""
        current_score, amount, weight = (
            name if name in names else None for name in (self.current_score, self.amount, self.weight)
        )
        return Roles(current_score, tuple(name for name in self.protect if name in names), amount, weight)

    def check_goal(self, goal: Goal) -> None:
        if goal.needs_amount and not self.amount:
            raise InputError("This goal needs the amount at stake in each case. Name its column, with --amount.")
        if goal.needs_amount and self.amount in self.protect:
            raise InputError(f"{quoted(self.amount)} is protected, so decisions cannot depend on it as the amount.")
        if goal.in_each_group and not self.protect:
            raise InputError("A cap in each group needs a protected column. Name one, with --protect.")

    def check_weights(self, table: pd.DataFrame, labels: Bools) -> None:
        if self.weight and (unfit := int((~(table[self.weight] >= 0)).sum())):
            raise InputError(
                f"The weight {quoted(self.weight)} is blank or negative in {counted(unfit, 'labelled row')}. "
                "Give each a weight of 0 or more."
            )
        if self.weight and not (table[self.weight][labels].any() and table[self.weight][~labels].any()):
            raise InputError(f"The weight {quoted(self.weight)} is 0 in all rows of a class. Give both some weight.")
