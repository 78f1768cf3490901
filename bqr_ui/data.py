"""The data in use: the sample that the link names, or this visitor's upload."""

import csv
import hashlib
import itertools
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import streamlit as st

from bqr_core.data.dataset import DEFAULT_ROWS, Choice, Dataset, Source
from bqr_core.data.drawings.drawing import NOISE_SIZES, NOISES, Drawing
from bqr_core.data.drawings.starts import FIRST, starts
from bqr_core.data.labels import number_text
from bqr_core.data.reading import ReadOptions
from bqr_core.data.reading.pictures.archive import decoded
from bqr_core.data.roles import Roles
from bqr_core.data.samples import DRAWING_SLUG, UPLOAD_SLUG, Sample, find_sample, sample_dataset, sample_source, samples
from bqr_core.data.split import split_rows
from bqr_core.data.stacking import File, stack_name
from bqr_core.data.targets import with_defaults
from bqr_core.errors import InputError
from bqr_core.words import quoted
from bqr_core.work import Work, blocking
from bqr_ui import link
from bqr_ui.hosting.visitors import visitor
from bqr_ui.last_settings import DEFAULT_SAMPLE, QUESTION_PARAMETERS, carry_on
from bqr_ui.notices import notify
from bqr_ui.text import sentence
from bqr_ui.waiting import await_result, working_on

ROWS = (200, 1_000_000, DEFAULT_ROWS)
SEEDS = (0, 999_999, 0)
MOST_EARLIER = 5
_SEEN = "data.seen"  # the upload as this tab last showed it
FILE_NEEDED = (
    "This link is to an uploaded file, and the file is needed: a link holds settings, never data, and the server "
    "forgets an upload after a while or on a restart. Upload it on the Data page. If you saved a model, upload that "
    "with it, and all your choices come back. Until then, a sample is shown."
)


@dataclass(frozen=True, eq=False)
class Upload:
    """A file. As a table, it may have ``more`` stacked under it."""

    name: str
    content: bytes
    digest: str
    more: tuple["Upload", ...] = ()

    @classmethod
    def of(cls, name: str, content: bytes) -> "Upload":
        return cls(name, content, hashlib.sha256(content).hexdigest())

    @classmethod
    def stack(cls, uploads: Sequence["Upload"]) -> "Upload":
        """A name that is taken gets a number, as in a folder of downloads."""
        named: dict[str, Upload] = {}
        for one in (one for upload in uploads for one in (upload, *upload.more)):
            stem, dot, endings = one.name.partition(".")
            numbered = (f"{stem} ({number}){dot}{endings}" for number in itertools.count(2))
            name = next(name for name in itertools.chain([one.name], numbered) if name not in named)
            named[name] = replace(one, name=name, more=())
        first, *more = named.values()
        return replace(first, more=tuple(more))

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(part for one in (self, *self.more) for part in (one.name, one.digest))

    @property
    def files(self) -> list[File]:
        return [File(one.name, one.content) for one in (self, *self.more)]

    @property
    def title(self) -> str:
        return stack_name([file.name for file in self.files])

    @property
    def first_choice(self) -> Choice:
        return Choice(file_name=self.name, more_files=tuple(one.name for one in self.more))


@dataclass(frozen=True, eq=False)
class KeptUpload:
    """The bytes stay beside their dataset, so that the file can be read again in another way."""

    upload: Upload
    dataset: Dataset

    @property
    def remembered(self) -> "EarlierUpload":
        return EarlierUpload(self.upload, self.dataset.choice, frozenset(self.dataset.table))


@dataclass(frozen=True, eq=False)
class EarlierUpload:
    """Enough to bring a replaced upload back as it was. Its table is read again then."""

    upload: Upload
    choice: Choice
    columns: frozenset[str]


def current_dataset() -> Dataset:
    """The dataset that every page works on. A link that cannot be followed gives a sample, with a notice."""
    carry_on()
    dataset = _linked_dataset()
    link.follow_table(dataset.fingerprint)
    working_on(dataset)
    return dataset


def _linked_dataset() -> Dataset:
    known, kept = samples(), kept_upload()
    usual = UPLOAD_SLUG if kept and visitor().get("data.prefers_upload") else DEFAULT_SAMPLE
    slug = link.slug("data", [*known, UPLOAD_SLUG], usual)
    link.write(data=slug)  # always spelt out, or a copied link would open on the next visitor's own upload
    if slug == UPLOAD_SLUG:
        if kept:
            if st.session_state.setdefault(_SEEN, kept.dataset.fingerprint) != kept.dataset.fingerprint:
                st.session_state[_SEEN] = kept.dataset.fingerprint
                notify(
                    sentence(f"Another tab has changed your data. This is {kept.dataset.name}: {kept.dataset.summary}")
                )
            return kept.dataset
        notify(FILE_NEEDED)
        return dataset_for(starting_choice(known[DEFAULT_SAMPLE]))
    start = starting_choice(known[slug])
    if any(link.get(name) is not None for name in QUESTION_PARAMETERS):
        try:
            return dataset_for(_with_linked_question(start))
        except InputError as error:
            notify(f"The link's choice of columns cannot be used, so the default is used instead. {sentence(error)}")
            link.write(**dict.fromkeys(QUESTION_PARAMETERS))
    try:
        return dataset_for(start)
    except InputError as error:
        fix = "The host sets its target and positive values in a .toml file beside it." if known[slug].path else ""
        notify(sentence(f"{quoted(known[slug].title)} cannot be used, so another sample is shown. {error} {fix}"))
        link.write(data=DEFAULT_SAMPLE)
        return dataset_for(starting_choice(known[DEFAULT_SAMPLE]))


def kept_upload() -> KeptUpload | None:
    return visitor().get("data.upload")


def earlier_uploads() -> tuple[EarlierUpload, ...]:
    """The latest first."""
    return visitor().get("data.earlier", ())


def starting_choice(sample: Sample) -> Choice:
    drawing = linked_drawing() if sample.slug == DRAWING_SLUG else None
    return sample.choice(link.number("rows", *ROWS), link.number("data_seed", *SEEDS), drawing)


def linked_drawing() -> Drawing:
    drawing = starts()[FIRST]
    try:
        drawing = Drawing.read(link.get("drawing") or drawing.code)
    except InputError as error:
        notify(f"The link's drawing cannot be used, so the {FIRST.lower()} are shown instead. {sentence(error)}")
        link.write(drawing=None)
    shape, size = link.slug("noise_shape", NOISES, drawing.noise_shape), link.number("noise_size", *NOISE_SIZES)
    return replace(drawing, noise_shape=shape, noise_size=size)


def source_for(choice: Choice, upload: Upload | None = None) -> Source:
    """The table that a choice is about, read once for all who ask."""
    if upload:
        return await_result("Reading the file", _read_upload, upload, choice.reading)
    sample = find_sample(choice.sample or "")
    return await_result("Loading the sample", _load_sample, sample, choice.rows, choice.seed, choice.drawing)


def dataset_for(choice: Choice, upload: Upload | None = None) -> Dataset:
    return await_result("Labelling the rows", _splittable_dataset, source_for(choice, upload), choice)


def use(dataset: Dataset, upload: Upload | None = None) -> None:
    """Make this the data in use. Choices about an upload stay out of the link, which would give its names away."""
    if link.get("data") != (dataset.choice.sample or UPLOAD_SLUG):
        leave_rows()
    if upload:
        _keep(KeptUpload(upload, dataset))
        st.session_state[_SEEN] = dataset.fingerprint
        link.write(data=UPLOAD_SLUG, **dict.fromkeys(QUESTION_PARAMETERS))
    else:
        link.write(data=dataset.choice.sample, **_question_as_link(dataset.choice))
    link.write(model=None)  # whoever picks new data wants its answers, not a saved model's
    visitor().keep("data.prefers_upload", upload is not None)


def changes_to_use(slug: str) -> dict[str, str | None]:
    """The changes to the link that put this sample, or the upload, in use with its own question."""
    if link.get("data") == slug:
        return {}
    return {"data": slug} | dict.fromkeys(("model", *QUESTION_PARAMETERS)) | _without_rows()


def leave_rows() -> None:
    """The table is about to change, and the rows that the link names or edits are not in the next."""
    link.write(**_without_rows())


def _without_rows() -> dict[str, None]:
    return dict.fromkeys(["edits", "case_id", "explained_id"] + ["case"] * (link.get("case") == "row"))


def _keep(new: KeptUpload) -> None:
    """The upload that it replaces joins the earlier ones, of which the latest stay as long as there is room."""
    old = kept_upload()
    before = (old.remembered, *earlier_uploads()) if old else ()
    earlier = tuple(one for one in before if one.upload.key != new.upload.key)[:MOST_EARLIER]
    visitor().keep("data.upload", new)
    visitor().drop("data.earlier")
    for count in range(len(earlier), 0, -1):
        with suppress(InputError):
            visitor().keep("data.earlier", earlier[:count], spare=True)
            break


def _read_upload(upload: Upload, reading: ReadOptions) -> Work[Source]:
    files = []
    for name, content in upload.files:
        files.append(File(name, (yield from decoded(content))))
    return (yield from blocking(Source.stacked, files, reading))


def _load_sample(sample: Sample, rows: int, seed: int, drawing: Drawing | None) -> Source:
    return sample_source(sample.choice(rows, seed, drawing))


def _splittable_dataset(source: Source, choice: Choice) -> Dataset:
    dataset = sample_dataset(source, choice)
    if choice.split_by is not None:
        split_rows(dataset, seed=0, by=dataset.choice.split_by)  # refuse now, rather than on the next page
    return dataset


def _with_linked_question(choice: Choice) -> Choice:
    target, positive, threshold, drop, split_by, *roles = map(link.get, QUESTION_PARAMETERS)
    current_score, protect, amount, weight = roles
    if target or positive or threshold:
        choice = replace(
            choice, target=target or choice.target, positives=_unjoined(positive), threshold=_number(threshold)
        )
    return replace(
        choice,
        drop=choice.drop if drop is None else _unjoined(drop),
        split_by=choice.split_by if split_by is None else split_by or None,
        roles=Roles(current_score or None, _unjoined(protect), amount or None, weight or None),
    )


def _question_as_link(choice: Choice) -> dict[str, str | None]:
    """Only what differs from the sample's own question."""
    start = samples()[choice.sample or ""].choice(choice.rows, choice.seed, choice.drawing)
    usual = with_defaults(source_for(start), start)
    spelt: dict[str, str | None] = dict.fromkeys(QUESTION_PARAMETERS)
    if (choice.target, choice.positives, choice.threshold) != (usual.target, usual.positives, usual.threshold):
        spelt["target"], spelt["positive"] = choice.target, _joined(choice.positives) or None
        spelt["threshold"] = None if choice.threshold is None else number_text(choice.threshold)
    if choice.drop != usual.drop:
        spelt["drop"] = _joined(choice.drop)
    if choice.split_by != usual.split_by:
        spelt["split_by"] = choice.split_by or ""
    return spelt | vars(choice.roles) | {"protect": _joined(choice.roles.protect) or None}


def _joined(names: tuple[str, ...]) -> str:
    return ",".join('"' + name.replace('"', '""') + '"' if {",", '"'} & set(name) else name for name in names)


def _unjoined(text: str | None) -> tuple[str, ...]:
    return tuple(next(csv.reader((text or "")[:10_000].splitlines()), ()))


def _number(text: str | None) -> float | None:
    try:
        if not text or math.isfinite(float(text)):
            return float(text) if text else None
    except ValueError:
        pass
    raise InputError("The threshold is not a number.")
