"""The public messy files and invented cases, and what each should give."""

import json
from dataclasses import dataclass
from pathlib import Path

MESSY = (
    "acute_inflammations_utf16.data",
    "ai4i2020_bom.csv",
    "algerian_fires_stacked.csv",
    "bank-additional.csv",
    "credit_default_strict_ooxml.xlsx",
    "german.data",
    "marketing_currency_dates.csv",
    "occupancy_rownames.txt",
    "personal_loan_two_sheets.xlsx",
    "telco_churn.csv",
)
USABLE_CASES = (
    "blank_targets.csv",
    "categories_explain.csv",
    "chart_names.csv",
    "cp1252.csv",
    "mixed_cells.xlsx",
    "read_twice.csv",
    "trailing_comma.csv",
)
HEADERLESS = ("acute_inflammations_utf16.data", "german.data")


@dataclass(frozen=True)
class Expected:
    path: Path
    target: str
    leaky: tuple[str, ...]
    rows_used: int
    positives: int
    least_auc: float

    @property
    def arguments(self):
        return ["fit", str(self.path), "--target", self.target, *(f"--drop={name}" for name in self.leaky)]


def expected_of(data_dir, file):
    folder = data_dir / ("messy" if file in MESSY else "cases")
    entries = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    entry = next(entry for entry in entries if entry["file"] == file)

    def name(column):
        return f"column_{entry['columns'].index(column) + 1}" if file in HEADERLESS else column

    peers = entry.get("auc", {"hgb": 0, "hgb_sd": 0, "logreg": 0})
    best = max(("hgb", "logreg"), key=peers.get)
    return Expected(
        folder / file,
        name(entry["target"]),
        tuple(map(name, entry.get("leaky", ()))),
        entry.get("rows_with_target", entry["rows"]),
        entry["positives"],
        least_auc=peers[best] - 0.01 - 2 * peers[f"{best}_sd"],
    )
