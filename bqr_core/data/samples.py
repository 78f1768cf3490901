"""Tables to try without a file: built-in ones, and a teacher's own from the folder in BQR_SAMPLES_DIR."""

import os
import re
import tomllib
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, count
from pathlib import Path

import numpy as np
import pandas as pd

from bqr_core.data.business import BUSINESS_TARGET, business_table
from bqr_core.data.columns.converting import holds_numbers
from bqr_core.data.dataset import DEFAULT_ROWS, Choice, Dataset, Source, build_dataset
from bqr_core.data.drawings.drawing import FILE_NAME, Drawing
from bqr_core.data.drawings.starts import FIRST, starts
from bqr_core.data.labels import FEWEST_ROWS_OF_A_CLASS
from bqr_core.data.pictures.digits import digits_table
from bqr_core.data.reading import load_table, read_file
from bqr_core.data.reading.pictures.archive import is_picture_zip
from bqr_core.data.synthetic import CURVES, xd6
from bqr_core.data.targets import with_defaults
from bqr_core.errors import InputError
from bqr_core.records import Bools
from bqr_core.words import listed, quoted

SAMPLES_VARIABLE = "BQR_SAMPLES_DIR"
UPLOAD_SLUG, DRAWING_SLUG, DIGITS_SLUG = "upload", "drawing", "digits"
TABLE_SUFFIXES = frozenset(
    {".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".xlsx", ".xlsm", ".xls", ".ods"}
    | {".parquet", ".json", ".jsonl", ".ndjson", ".arff", ".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"}
)
_VAGUE_SUFFIXES = (".txt", ".dat", ".data", ".json")
_LONGEST_NOTES = 200_000  # bytes
_SETTINGS = ("title", "about", "target", "positive", "threshold", "drop", "split_by", "encoding")


@dataclass(frozen=True)
class Sample:
    """A named table and the choices that it starts with. Only a generated one takes rows and a seed."""

    slug: str
    title: str
    about: str
    target: str = ""
    positives: tuple[str, ...] = ()
    threshold: float | None = None
    drop: tuple[str, ...] = ()
    split_by: str | None = None
    encoding: str | None = None
    generated: bool = False
    path: Path | None = None
    modified: float = 0.0
    fault: str = ""

    def choice(self, rows: int = DEFAULT_ROWS, seed: int = 0, drawing: Drawing | None = None) -> Choice:
        usual = Choice(
            sample=self.slug,
            target=self.target,
            positives=self.positives,
            threshold=self.threshold,
            drop=self.drop,
            split_by=self.split_by,
        )
        if self.slug == DRAWING_SLUG:
            return replace(usual, drawing=drawing or starts()[FIRST], file_name=FILE_NAME)
        return replace(usual, rows=rows, seed=seed) if self.generated else usual


def _curve(slug: str, looks: str) -> Sample:
    about = f"Generated. The hidden number is {CURVES[slug].formula}, and y is yes where it is above its mean."
    return Sample(slug, f"{slug.upper()}: {looks}", about, "y", generated=True)


_BUILT_IN = (
    _curve("d1", "a wave"),
    _curve("d2", "a bowl"),
    _curve("d3", "a valley with bounded noise"),
    _curve("d4", "a ripple in heavy noise"),
    _curve("d5", "two bumps"),
    _curve("d6", "two bumps with skewed noise"),
    Sample(
        "xd6",
        "xd6: a rule on nine bits",
        "Generated. Nine fair bits; y is yes when x1 to x3, x4 to x6 or x7 to x9 are all 1.",
        "y",
        generated=True,
    ),
    Sample(
        "business",
        "Subscribers (generated)",
        "Generated: invented subscribers, with categories and gaps, and whether each cancelled. None is a real person.",
        BUSINESS_TARGET,
        generated=True,
    ),
    Sample(
        "breast_cancer",
        "Breast cancer",
        "Cell measurements of 569 breast masses, from Wolberg, Street and Mangasarian, as shipped with scikit-learn.",
        "diagnosis",
        ("malignant",),
    ),
    Sample(
        "diabetes",
        "Diabetes",
        "442 patients, and how far their diabetes had progressed a year later, from Efron, Hastie, Johnstone and "
        "Tibshirani, as shipped with scikit-learn, unscaled.",
        "progression",
    ),
    Sample(DRAWING_SLUG, "Your drawing", "It lives in the link. Change or download it on Playground.", "label"),
    Sample(
        DIGITS_SLUG,
        "Handwritten digits (pictures)",
        "357 pictures of a 3 or an 8, each 8 pixels square, from Alpaydin and Kaynak, as shipped with scikit-learn.",
        "label",
        ("8",),
    ),
)
_DIABETES_NAMES = {
    "bmi": "body mass index",
    "bp": "blood pressure",
    "s1": "total cholesterol",
    "s2": "LDL",
    "s3": "HDL",
    "s4": "cholesterol / HDL",
    "s5": "log triglycerides",
    "s6": "blood sugar",
    "target": "progression",
}


def samples() -> dict[str, Sample]:
    """Every sample by its slug. The teacher's folder is listed afresh, so a table added during a class shows up."""
    return _list_samples()[0]


def folder_notes(folder: str | None = None) -> list[str]:
    """What the teacher should know: which files are not offered, and which are under another name than their own."""
    return _list_samples(folder)[1]


def _list_samples(folder: str | None = None) -> tuple[dict[str, Sample], list[str]]:
    found, notes = {sample.slug: sample for sample in _BUILT_IN}, []
    folder = folder or os.environ.get(SAMPLES_VARIABLE)
    for path in sorted(Path(folder).glob("[!.~]*")) if folder else ():
        if not path.is_file() or path.suffix.lower() == ".toml" or path.stem.lower() == "readme":
            continue
        if not _is_table(path, path.stat().st_mtime):
            notes.append(f"{quoted(path.name)} is not offered, as it holds no table that a model could learn from.")
            continue
        stem = re.sub(r"[^\w-]+", "_", _unpacked(path).stem.lower()).strip("_") or "table"
        longer = f"{stem}_{path.suffix.lower()[1:]}"
        names = chain([stem, longer], (f"{longer}_{number}" for number in count(2)))
        slug = next(name for name in names if name not in (*found, UPLOAD_SLUG))
        sample = _teachers_sample(slug, path)
        if slug != stem:
            notes.append(f"{quoted(path.name)} is {quoted(slug)} in links, as the name {quoted(stem)} is taken.")
        if any(other.title == sample.title for other in found.values()):
            sample = replace(sample, title=f"{sample.title} ({path.name})")
        found[slug] = sample
    return found, notes


@lru_cache(maxsize=256)
def _is_table(path: Path, modified: float) -> bool:
    """Told by its name. But a small .txt, .dat or .json file may as well hold notes, so that is looked into."""
    suffix = _unpacked(path).suffix.lower()
    bare_zip = path.suffix.lower() == ".zip" and suffix not in TABLE_SUFFIXES
    if not bare_zip and (suffix not in _VAGUE_SUFFIXES or path.stat().st_size > _LONGEST_NOTES):
        return suffix in TABLE_SUFFIXES
    try:
        if bare_zip:
            return is_picture_zip(read_file(path))
        frame = load_table(read_file(path)).frame
    except InputError:
        return False
    may_be_target = (holds_numbers(cells) or 1 < cells.nunique() <= len(cells) / 2 for _, cells in frame.items())
    return len(frame) >= 2 * FEWEST_ROWS_OF_A_CLASS and frame.shape[1] > 1 and any(may_be_target)


def find_sample(slug: str) -> Sample:
    known = samples()
    if slug.lower() not in known:
        raise InputError(f"There is no sample called {quoted(slug)}. The samples are {listed(known, most=25)}.")
    return known[slug.lower()]


def sample_source(choice: Choice) -> Source:
    """The table of the sample that a choice names."""
    sample = find_sample(choice.sample or "")
    if sample.fault:
        raise InputError(sample.fault)
    if choice.drawing:
        choice.drawing.check()
        return Source.of(sample.title, choice.drawing.table())
    if sample.path:
        reading = replace(choice.reading, encoding=choice.reading.encoding or sample.encoding)
        return Source.read(sample.title, read_file(sample.path), reading)
    return Source.of(sample.title, _built_in_table(sample.slug, choice.rows, choice.seed))


def sample_dataset(source: Source, choice: Choice) -> Dataset:
    """A sample's table under a choice, with the truth attached where it is one of the curves."""
    dataset = build_dataset(source, with_defaults(source, choice))
    curve = CURVES.get(choice.sample or "")
    if curve is None or (dataset.target, dataset.choice.positives) != ("y", ("yes",)):
        return dataset
    latent = curve.sample(choice.rows, choice.seed).z - curve.threshold
    return replace(dataset, curve=curve, latent=latent, threshold=curve.threshold)


def load_sample(slug: str, rows: int = DEFAULT_ROWS, seed: int = 0) -> Dataset:
    """A sample as it first appears in the app."""
    choice = find_sample(slug).choice(rows, seed)
    return sample_dataset(sample_source(choice), choice)


def _built_in_table(slug: str, rows: int, seed: int) -> pd.DataFrame:
    if slug in CURVES:
        draw = CURVES[slug].sample(rows, seed)
        return pd.DataFrame({"x": draw.x, "y": _yes_or_no(draw.labels)})
    if slug == "xd6":
        bits, labels = xd6(rows, seed)
        return pd.DataFrame(bits, columns=[f"x{bit}" for bit in range(1, 10)]).assign(y=_yes_or_no(labels))
    if slug == DIGITS_SLUG:
        return digits_table()
    if slug == "business":
        return business_table(rows, np.random.default_rng(seed))

    from sklearn.datasets import load_breast_cancer, load_diabetes

    if slug == "diabetes":
        return load_diabetes(as_frame=True, scaled=False).frame.rename(columns=_DIABETES_NAMES)
    cells = load_breast_cancer(as_frame=True)
    return cells.data.rename(columns=str).assign(diagnosis=pd.Categorical.from_codes(cells.target, cells.target_names))


def _yes_or_no(labels: Bools) -> pd.Categorical:
    return pd.Categorical.from_codes(labels.astype(int), ["no", "yes"])


def _teachers_sample(slug: str, path: Path) -> Sample:
    """A table, with the choices in NAME.toml beside it. To ignore a faulty one could change the target."""
    sample = Sample(slug, _unpacked(path).stem, f"{path.name}, added by this server's host.", path=path)
    sample = replace(sample, modified=path.stat().st_mtime)
    settings_path = _unpacked(path).with_suffix(".toml")
    if not settings_path.is_file():
        return sample
    try:
        settings = tomllib.loads(settings_path.read_text(encoding="utf-8-sig"))
        described = replace(
            sample,
            title=str(settings.pop("title", sample.title)),
            about=str(settings.pop("about", sample.about)),
            target=str(settings.pop("target", "")),
            positives=_texts(settings.pop("positive", [])),
            threshold=float(settings.pop("threshold")) if "threshold" in settings else None,
            drop=_texts(settings.pop("drop", [])),
            split_by=str(settings.pop("split_by", "")) or None,
            encoding=str(settings.pop("encoding", "")) or None,
        )
        if settings:
            raise ValueError(f"{listed(settings)} is not one of {', '.join(_SETTINGS)}")
    except (OSError, TypeError, ValueError) as error:
        return replace(sample, fault=f"{settings_path.name} needs mending: {error}.")
    return described


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip") else path


def _texts(setting: object) -> tuple[str, ...]:
    return tuple(map(str, setting if isinstance(setting, list) else [setting]))
