"""Do the bands hold? Training rows give them their units, and held-out rows judge them."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import numpy as np

from bqr_core.data.dataset import Dataset
from bqr_core.stats.bands.calibrated import Calibration
from bqr_core.stats.bands.coverage import Coverage, Stretch, coverage
from bqr_core.stats.heads import Prediction
from bqr_core.stats.thinning import at_random
from bqr_core.studies.bands.truth import Target, Truth, numeric_target
from bqr_core.studies.training import Run
from bqr_core.words import counted

MOST_ROWS = 40_000  # to learn from: plenty for a picture, and quick enough for a slider
_VAGUE = 0.15  # an interval for the share held that is wider than this is spelt out

Kind = Literal["calibrated", "pooled", "heads", "cuts"]
Units = TypeVar("Units")

TOLD = {
    "calibrated": "Calibrated bands: the model was told only yes or no. The training rows' true numbers then set "
    "each band's place and width, from the model's errors on rows that it had not seen.",
    "pooled": "Pooled bands: the model was told only yes or no, and the bands assume one logistic noise law for "
    "every row.",
    "heads": "Raw heads: the model was told only yes or no. These are its own heads, sorted, as in the paper; the "
    "outer ones flare as training converges.",
    "cuts": "A new model was told only between which two cut-points each training row lies. Their true numbers then "
    "corrected each level, from its errors on rows that it had not seen.",
}
_LENT_UNITS = "Only the mean and spread of the training rows' true numbers were added, to give them units."
_UNLIKE_TRAINING = {
    "date": "The bands were set on earlier rows and checked on the latest, so this is a back-test: "
    "they hold only while the pattern stays the same.",
    "group": "The bands were set on errors within the training groups. A new group can differ more than that, "
    "so they promise nothing for one.",
}


@dataclass(frozen=True, eq=False)
class Check(Generic[Units]):
    """Bands of one ``kind``: the ``units`` that training rows gave them, and their coverage of the held-out rows."""

    kind: Kind
    units: Units
    truth: Truth
    coverage: Coverage
    split: str

    @property
    def labels_alone(self) -> bool:
        return self.kind in ("pooled", "heads")

    def summary(self) -> dict[str, float | None]:
        """A lone level makes no band, so there is nothing for it to hold."""
        holds = self.coverage.inside.value if self.coverage.mass else None
        return {"holds": holds, "coverage_error": self.coverage.error}

    @property
    def verdict(self) -> str:
        mass, inside = self.coverage.mass, self.coverage.inside
        if not mass:
            return f"Coverage of the held-out rows is off by {self.coverage.error:.3f}."
        low, high = inside.interval
        doubt = f" (95% interval: {low:.0%} to {high:.0%})" if high - low > _VAGUE else ""
        rows = counted(inside.total, "held-out row")
        return f"The {mass:.0%} band holds the truth in {inside.value:.0%} of {rows}{doubt}."

    @property
    def told(self) -> str:
        return f"{TOLD[self.kind]} {_LENT_UNITS}" if self.labels_alone else TOLD[self.kind]

    @property
    def account(self) -> tuple[str, ...]:
        """All that there is to say, for the command and the report."""
        return tuple(filter(None, (self.verdict, self.told, self.why_it_misses, self.caveat)))

    @property
    def caveat(self) -> str:
        """What a split by date or group does to the promise."""
        return _UNLIKE_TRAINING.get(self.split, "")

    @property
    def why_it_misses(self) -> str:
        """Empty if the band holds about what it should."""
        if not self.coverage.misses:
            return ""
        narrow = self.coverage.inside.value < self.coverage.mass
        fault = "These bands hold too few rows." if narrow else "These bands are wider than they need be."
        return f"{fault} {self._cause(narrow)}"

    def _cause(self, narrow: bool) -> str:
        if self.kind == "heads":
            return "Yes/no labels do not show how noisy the number is, so each head assumes an amount of its own."
        if self.kind == "pooled":
            seen = counted(len(self.truth.training), "row")
            own_error = f"They leave out the error of the model itself, which learnt from {seen}. " if narrow else ""
            return f"{own_error}Their noise law is assumed: yes/no labels cannot show how noisy the number is."
        errors = f"The model's errors are {'larger' if narrow else 'smaller'} on the held-out rows than in training"
        if self.split == "random":
            return f"{errors}, which can happen by chance: try another seed, or more rows."
        return f"{errors}, and the rows are split by {self.split}."


def default_kind(dataset: Dataset) -> Kind:
    """A generated curve opens on what the labels alone can do, as that is the paper's result."""
    return "pooled" if dataset.curve or numeric_target(dataset) is None else "calibrated"


def check_calibrated(run: Run, target: Target) -> Check[Calibration]:
    """It needs only log-odds, so it serves any model."""
    truth, levels = Truth.of(run, target), np.array(run.recipe.levels)
    rows = at_random(len(run.training), MOST_ROWS)
    calibration = Calibration.fit(run.training.scores.log_odds[rows], truth.training[rows], levels)
    covered = coverage(calibration.quantiles(run.held_out.scores.log_odds), truth.held_out, levels)
    return Check("calibrated", calibration, truth, covered, run.split.kind)


def check_stretched(run: Run, *, pooled: bool) -> Check[Stretch] | None:
    """None unless the labels say whether a known number is above a threshold: only then is it their latent."""
    target = None if run.dataset.latent is None else numeric_target(run.dataset)
    if target is None:
        return None
    truth, heads = Truth.of(run, target), run.held_out.heads
    stretch = Stretch.fit(run.training.heads, truth.training, pooled=pooled)
    covered = coverage(stretch.quantiles(heads), truth.held_out, heads.levels)
    return Check("pooled" if pooled else "heads", stretch, truth, covered, run.split.kind)


def check_default(run: Run) -> Check | None:
    """Of the bands that the page opens on. None where no number is known, or the model lacks the heads for them."""
    target = numeric_target(run.dataset)
    if target and default_kind(run.dataset) == "calibrated":
        return check_calibrated(run, target)
    return check_stretched(run, pooled=True) if isinstance(run.held_out.scores, Prediction) else None
