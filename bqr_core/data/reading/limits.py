"""How large a table may be. A host changes these through the environment."""

import os
from dataclasses import dataclass, fields

from bqr_core.errors import InputError

_VARIABLES = {
    "megabytes": "BQR_MAX_MB", "rows": "BQR_MAX_ROWS", "columns": "BQR_MAX_COLUMNS", "cells": "BQR_MAX_CELLS",
    "pictures": "BQR_MAX_PICTURES", "megapixels": "BQR_MAX_MEGAPIXELS",
}  # fmt: skip
MEGAPIXELS_IN_ONE = 64
SPARE_ROWS = 100  # for titles, headers and footers, while it is not yet known which rows are data


class TooLarge(InputError):
    """A table that would fit if it came in parts."""


@dataclass(frozen=True)
class Limits:
    megabytes: int = 200
    rows: int = 2_000_000
    columns: int = 2_000
    cells: int = 50_000_000
    pictures: int = 50_000
    megapixels: int = 5_000  # in all the pictures of a zip

    @classmethod
    def from_environment(cls) -> "Limits":
        values = {}
        for limit in fields(cls):
            if text := os.environ.get(_VARIABLES[limit.name], "").strip():
                if not text.replace("_", "").isdecimal() or not (value := int(text.replace("_", ""))):
                    raise InputError(f"{_VARIABLES[limit.name]} must be a positive whole number, not {text!r}.")
                values[limit.name] = value
        return cls(**values)

    @property
    def size(self) -> int:
        return self.megabytes * 2**20

    def refusal(self, limit: str, subject: str = "The table has") -> InputError:
        unit = "MB" if limit == "megabytes" else limit
        fewer = {"columns": "columns", "pictures": "pictures", "megapixels": "or smaller pictures"}.get(limit, "rows")
        return (TooLarge if fewer == "rows" else InputError)(
            f"{subject} more than the limit of {getattr(self, limit):,} {unit}. "
            f"Use fewer {fewer}, or have the host raise {_VARIABLES[limit]}."
        )

    def check_size(self, size: int, *, unpacked: bool = False) -> None:
        if size > self.size:
            raise self.refusal("megabytes", "The file unpacks to" if unpacked else "The file is")

    def check_shape(self, rows: int, columns: int, subject: str = "The table has") -> None:
        for limit, count in (("columns", columns), ("rows", rows), ("cells", rows * columns)):
            if count > getattr(self, limit):
                raise self.refusal(limit, subject)

    def check_pictures(self, count: int) -> None:
        if count > self.pictures:
            raise self.refusal("pictures", "The zip has")

    def check_pixels(self, largest: float, in_all: float, name_of_largest: str) -> None:
        if largest > MEGAPIXELS_IN_ONE * 1e6:
            raise InputError(f"{name_of_largest} is over the limit of {MEGAPIXELS_IN_ONE} megapixels. Make it smaller.")
        if in_all > self.megapixels * 1e6:
            raise self.refusal("megapixels", "Together, the pictures have")

    def check_grid(self, rows: int, columns: int) -> None:
        """The same, with room for what surrounds a table, such as a separator at the end of each line."""
        self.check_shape(rows - SPARE_ROWS, columns - 1 or 1)
