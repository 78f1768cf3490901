"""Which parts of a picture move its score? Each is covered in turn, and the model asked again."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from PIL import Image

from bqr_core.data.codes import PictureCode
from bqr_core.data.pictures.cells import LONGEST_SIDE, as_cell, as_shown, pixels_of
from bqr_core.models.model import Model
from bqr_core.records import Floats
from bqr_core.scoring.reasons import NEGLIGIBLE
from bqr_core.stats.links import sigmoid
from bqr_core.stats.thinning import at_random
from bqr_core.studies.pictures.galleries import name_of
from bqr_core.studies.training import Run
from bqr_core.words import chance, counted, quoted
from bqr_core.work import Work, blocking, stage

PARTS_A_SIDE, PARTS_FOR_AN_ENCODER = 8, 5  # each part costs an encoder a tenth of a second
AVERAGED = 40  # pictures
_PLACES = (("top left", "top", "top right"), ("left", "centre", "right"), ("bottom left", "bottom", "bottom right"))


@dataclass(frozen=True, eq=False)
class PartMap:
    """``effects`` (rows, columns), from the top left, is the log-odds that each part adds.

    For the average of several pictures it is their size alone, and there are no ``log_odds``.
    """

    picture: str | None
    effects: Floats
    log_odds: float | None
    class_names: tuple[str, str]
    title: str = "Which way each part points"
    about: str = ""

    @property
    def strongest(self) -> tuple[int, int]:
        return divmod(int(np.abs(self.effects).argmax()), len(self.effects))

    @property
    def verdict(self) -> str:
        effect, (row, column) = self.effects[self.strongest], self.strongest
        if abs(effect) < NEGLIGIBLE:
            return "No one part moves the score."
        place = _PLACES[int(3 * (row + 0.5) / len(self.effects))][int(3 * (column + 0.5) / len(self.effects))]
        if self.log_odds is None:
            return f"The part of a picture that moves the score most is at the {place}."
        was, now = (chance(float(sigmoid(np.array(odds)))) for odds in (self.log_odds, self.log_odds - effect))
        moves = f"stays {was}" if was == now else f"goes from {was} to {now}"
        return (
            f"The part that counts most is at the {place}, and points to {quoted(self.class_names[int(effect > 0)])}. "
            f"With it covered, the chance of {quoted(self.class_names[1])} {moves}."
        )


def picture_code(model: Model) -> PictureCode | None:
    return next((code for code in model.encoder.codes if isinstance(code, PictureCode)), None)


def part_map(model: Model, row: pd.DataFrame) -> Work[PartMap]:
    """``row`` is one typed row, whose other columns stay as they are. A gap counts as the average picture."""
    code = picture_code(model)
    assert code is not None
    picture = row[code.column.name].fillna(code.average).iloc[0]
    cells = yield from blocking(_covered, picture, code)
    rows = row.iloc[[0] * len(cells)].reset_index(drop=True).assign(**{code.column.name: cells})
    _held = yield from model.encoder.prepare(rows, model.analysis.recipe.device)
    log_odds = (yield from blocking(model.predict, rows)).log_odds
    effects = (log_odds[0] - log_odds[1:]).reshape(-1, round(np.sqrt(len(cells) - 1)))
    return PartMap(as_shown(picture, LONGEST_SIDE), effects, float(log_odds[0]), model.class_names)


def telling_maps(run: Run) -> Work[tuple[PartMap, ...]]:
    """The average over held-out pictures, then the surest right answer of each class and the surest mistake.

    An encoder's pictures have no average, as their subject may lie anywhere.
    """
    rows, (no, yes), code = run.held_out, map(quoted, run.dataset.class_names), picture_code(run.model)
    assert code is not None
    sureness, right = np.abs(rows.scores.log_odds), ~rows.wrong
    kinds = {f"Surely {no}": right & ~rows.labels, f"Surely {yes}": right & rows.labels, "The surest mistake": ~right}
    chosen = [(title, np.where(among, sureness, -1).argmax()) for title, among in kinds.items() if among.any()]
    averaged = [] if code.pretrained else [("", place) for place in at_random(len(rows), AVERAGED)]
    wanted, maps = chosen + averaged, list[PartMap]()
    for done, (title, place) in enumerate(wanted):
        work = part_map(run.model, rows[place : place + 1].features)
        one = yield from stage(work, done / len(wanted), (done + 1) / len(wanted))
        maps.append(replace(one, title=title, about=name_of(run.dataset, rows.positions[place])))
    return (_average(code, maps[len(chosen) :]), *maps[: len(chosen)]) if averaged else tuple(maps)


def _average(code: PictureCode, maps: list[PartMap]) -> PartMap:
    sizes, about = np.mean([np.abs(one.effects) for one in maps], axis=0), counted(len(maps), "held-out picture")
    return PartMap(as_shown(code.average, LONGEST_SIDE), sizes, None, maps[0].class_names, "On average", about)


def _covered(picture: str, code: PictureCode) -> list[str]:
    """The picture whole, and then with each part covered by the average picture, row by row.

    An encoder would take that for a new object, even on a bare wall. So there a part gets its own mean colour.
    """
    side, count = (LONGEST_SIDE, PARTS_FOR_AN_ENCODER) if code.pretrained else (code.side, min(PARTS_A_SIDE, code.side))
    own, average = pixels_of([picture, code.average], side)
    along = ((np.arange(side) + 0.5) * count / side).astype(int)
    parts = (count * along[:, None] + along)[..., None]
    if code.pretrained:
        means = np.array([own[parts[..., 0] == part].mean(axis=0) for part in range(count**2)])
        average = means.round().astype(np.uint8)[parts[..., 0]]
    covered = (Image.fromarray(np.where(parts == part, average, own)) for part in range(-1, count**2))
    return [as_cell(image, lossless=True) for image in covered]
