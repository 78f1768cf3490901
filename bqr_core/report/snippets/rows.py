"""How every snippet starts: the same table, the same held-out rows and the same model as in the app."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd

from bqr_core.analysis import Analysis
from bqr_core.data.columns import judge
from bqr_core.data.corrections import RECORDED
from bqr_core.data.dataset import Choice, Dataset
from bqr_core.data.pictures.digits import DIGITS
from bqr_core.data.reading import ReadOptions
from bqr_core.data.samples import DIGITS_SLUG, find_sample
from bqr_core.data.split import HELD_OUT_SHARE, STREAM, Split, split_rows
from bqr_core.records import Recipe
from bqr_core.report.settings import changed
from bqr_core.report.snippets.source import block, comment, enclosed, literal

MOST_LISTED = 60  # groups or rows that a snippet spells out


def labelled_rows(analysis: Analysis, dataset: Dataset) -> str:
    """Defines ``table``, ``X`` and ``y``. ``dataset`` is what the analysis gives, and tells how its cells are typed."""
    choice = analysis.choice
    target, used = f"table[{literal(choice.target)}]", list(dataset.features)
    unused = [name for name in dataset.table if name not in used]
    labels = f"y = {_is_positive(target, choice, dataset)}"
    if len(dataset.corrected):
        recorded = f"table[{literal(RECORDED + choice.target)}].astype(object).fillna({target})"
        labels = block(
            "# The model learns from the corrected labels, and is judged on those first recorded.",
            f"corrected = {_is_positive(target, choice, dataset)}",
            f"recorded = {recorded}",
            f"y = {_is_positive('recorded', choice, dataset)}",
        )
    if len(used) <= len(unused):
        columns = enclosed("X = table[[", map(literal, used), "]]")
    else:
        columns = enclosed("X = table.drop(columns=[", map(literal, unused), "])")
    labelled = f"table = table.dropna(subset=[{literal(choice.target)}])" if dataset.unlabelled else ""
    return block(_table(choice, dataset), labelled, columns, labels)


def _is_positive(column: str, choice: Choice, dataset: Dataset) -> str:
    if choice.threshold is None:
        return f"{column}.isin({literal(_as_cells(dataset, choice.target, choice.positives))}).to_numpy()"
    return f"({column}.astype(float) > {literal(choice.threshold)}).to_numpy()"


def divided_rows(analysis: Analysis, dataset: Dataset) -> str:
    """Also defines ``X_train``, ``y_train``, ``X_test`` and ``y_test``."""
    split = split_rows(dataset, seed=analysis.recipe.seed, by=analysis.choice.split_by)
    taught = "corrected" if len(dataset.corrected) else "y"
    division = block(
        _held_out(dataset, split, analysis.recipe.seed),
        f"X_train, y_train, X_test, y_test = X[~held], {taught}[~held], X[held], y[held]",
        _misjudged(dataset, split),
        _weightless(dataset),
    )
    return f"{labelled_rows(analysis, dataset)}\n\n{division}"


def fitted_model(analysis: Analysis, labels: str = "y_train") -> str:
    """Defines ``model``, naming only the settings that are not the defaults."""
    recipe = analysis.recipe
    settings = changed(recipe, Recipe(seed=recipe.seed)) | {"random_state": recipe.seed}
    weight = analysis.choice.roles.weight if labels == "y_train" else None  # the noise lab counts each row once
    weighted = f", sample_weight=table[{literal(weight)}][~held]" if weight else ""
    return enclosed("model = BQRClassifier(", _keywords(settings), f").fit(X_train, {labels}{weighted})")


def _keywords(settings: Mapping[str, object]) -> list[str]:
    return [f"{name}={literal(value)}" for name, value in settings.items()]


def _reading_keywords(reading: ReadOptions) -> list[str]:
    """``read_table`` takes dicts where the options hold pairs."""
    given = changed(reading, ReadOptions())
    if reading.kinds:
        given["kinds"] = dict(reading.kinds)
    if pairs := reading.missing_in:
        given["missing_in"] = {column: [value for own, value in pairs if own == column] for column, _ in pairs}
    return _keywords(given)


def _file_name(dataset: Dataset) -> str | None:
    """Only the name of a teacher's table: where the server keeps it is not the visitor's business."""
    if dataset.choice.sample is None or dataset.choice.drawing:
        return dataset.choice.file_name or dataset.name
    path = find_sample(dataset.choice.sample).path
    return path.name if path else None


def _table(choice: Choice, dataset: Dataset) -> str:
    names = list(dataset.table)
    if file := _file_name(dataset):
        files = [file, *choice.more_files] if choice.more_files else file
        return enclosed("table = read_table(", [literal(files), *_reading_keywords(choice.reading)], ")")
    if choice.sample == "breast_cancer":
        return block(
            "cells = datasets.load_breast_cancer(as_frame=True)",
            "table = cells.data.assign(diagnosis=cells.target_names[cells.target])",
        )
    if choice.sample == DIGITS_SLUG:
        return block(
            "digits, folder = datasets.load_digits(), tempfile.mkdtemp()",
            'with zipfile.ZipFile(f"{folder}/digits.zip", "w") as archive:',
            f"    for row in np.flatnonzero(np.isin(digits.target, {DIGITS})):",
            '        with archive.open(f"{digits.target[row]}/{row:04}.png", "w") as file:',
            '            Image.fromarray(np.uint8(255 - digits.images[row] * 255 / 16)).save(file, "PNG")',
            'table = read_table(f"{folder}/digits.zip").astype({"label": float})',
        )
    if choice.sample == "diabetes":
        return block(
            "table = datasets.load_diabetes(as_frame=True, scaled=False).frame",
            enclosed("table.columns = [", map(literal, names), "]"),
        )
    *inputs, target = names
    frame = "X" if choice.sample == "business" else f"pd.DataFrame(X, columns={literal(inputs)})"
    return block(
        f"X, y = make_dataset({literal(choice.sample)}, n_rows={choice.rows}, random_state={choice.seed})",
        f'table = {frame}.assign({target}=np.where(y, "yes", "no"))',
    )


def _as_cells(dataset: Dataset, column: str, values: tuple[object, ...]) -> list[object]:
    """Values as the snippet's table holds them. A built-in table's codes, such as 1 and 2, are still numbers there."""
    numbers = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce")
    numeric = dataset.table[column].dtype.kind == "f" or (not _file_name(dataset) and numbers.notna().all())
    return list(numbers if numeric else values)


def _held_out(dataset: Dataset, split: Split, seed: int) -> str:
    if dataset.copies is not None and (dataset.copies != np.arange(len(dataset))).any():
        bits = np.packbits(np.isin(np.arange(len(dataset)), split.held_out)).tobytes().hex()
        return block(
            "# Hold out the rows that the app does, one bit each. It keeps copies of a picture on one side.",
            enclosed('bits = bytes.fromhex("".join([', map(literal, textwrap.wrap(bits, 88)), "]))"),
            "held = np.unpackbits(np.frombuffer(bits, np.uint8), count=len(y)).astype(bool)",
        )
    if split.by is None:
        return block(
            "# Hold out the rows that the app does: a random quarter of each class.",
            f"rng, held = np.random.default_rng([{seed}, {STREAM}]), np.zeros(len(y), dtype=bool)",
            "for rows in (np.flatnonzero(~y), np.flatnonzero(y)):",
            f"    held[rng.permutation(rows)[: int(len(rows) * {HELD_OUT_SHARE} + 0.5)]] = True",
        )
    column, values = f"table[{literal(split.by)}]", dataset.table[split.by].iloc[split.held_out]
    if split.kind == "date":
        return block(
            "# Hold out the rows that the app does: the latest.",
            f"held = ({column} >= {literal(values.min())}).to_numpy()",
        )
    if values.nunique() <= MOST_LISTED:
        groups = _as_cells(dataset, split.by, tuple(values.dropna().unique()))
        gaps = f" | {column}.isna()" if values.isna().any() else ""
        return block(
            "# Hold out the groups that the app does.",
            enclosed("groups = [", map(literal, groups), "]"),
            f"held = ({column}.isin(groups){gaps}).to_numpy()",
        )
    return block(
        comment(
            f"These are NOT the app's rows: it holds out {values.nunique():,} groups, too many to list here. This "
            "holds out another quarter of the groups, so the model and its numbers will differ from the page's."
        ),
        f"groups = pd.factorize({column}, use_na_sentinel=False)[0]",
        f"splitter = model_selection.GroupShuffleSplit(1, test_size={HELD_OUT_SHARE}, random_state={seed})",
        "held = np.isin(np.arange(len(y)), next(splitter.split(X, y, groups))[1])",
    )


def _weightless(dataset: Dataset) -> str:
    weight = dataset.choice.roles.weight
    if not weight or dataset.table[weight].all():
        return ""
    return comment("The numbers will differ a little from the page's: BQRClassifier deals no fold to rows of weight 0.")


def _misjudged(dataset: Dataset, split: Split) -> str:
    """The estimator judges each column's kind afresh, from the training rows alone, and takes no advice on it."""
    afresh = judge(dataset.features.iloc[split.train])
    differences = [
        f"{literal(ours.name)} as {ours.kind}, not {theirs.kind}"
        for ours, theirs in zip(dataset.columns, afresh, strict=True)
        if ours.kind != theirs.kind
    ]
    if not differences:
        return ""
    return comment(
        "The numbers will differ from the page's. BQRClassifier judges the columns' kinds from these training rows, "
        f"while the app reads {'; '.join(differences[:5])}{', and more' * (len(differences) > 5)}."
    )
