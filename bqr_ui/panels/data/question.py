"""What to predict, from which columns, and on which rows to test it."""

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset, Source
from bqr_core.data.labels import value_counts
from bqr_core.data.targets import flat_last_column, guess_target, middle_threshold, needs_positives, with_defaults
from bqr_core.errors import InputError
from bqr_core.words import quoted
from bqr_ui.panels.data.drafts import Draft, UnclearTargetError, discard

MOST_VALUES = 200
SPLIT_HELP = (
    "A quarter of the rows is kept from training, to test on. By a date, those are the latest rows. "
    "By any other column, they are whole groups, such as all the visits of one patient."
)


def show_problem(draft: Draft, source: Source | None, problem: InputError, in_use: Dataset) -> None:
    if source and isinstance(problem, UnclearTargetError):
        _ask_for_target(draft, source)
    elif source and needs_positives(source, draft.choice):
        question = f"{quoted(draft.choice.target)} has more than two values. Which of them count as positive?"
        st.info(ui.sentence(f"{question} Choose below, or pick another column to predict."), icon=":material/help:")
    else:
        st.error(ui.sentence(f"{quoted(draft.name)} cannot be used as it stands. {problem}"), icon=":material/error:")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(ui.sentence(f"Still in use: {in_use.name}, where {in_use.summary}"), width="stretch")
        st.button("Undo the change", on_click=discard)


def _ask_for_target(draft: Draft, source: Source) -> None:
    last, guess = flat_last_column(source) or "", guess_target(source)
    held = [f"only ever {quoted(value)}" for value in value_counts(source.frame[last], most=1)] or ["empty"]
    question = (
        f"Which column of {quoted(draft.name)} should be predicted? The last, {quoted(last)}, is {held[0]}, so "
        "nothing can be learnt about it. If it is your outcome, upload rows of both kinds. Otherwise choose below."
    )
    st.info(ui.sentence(question), icon=":material/help:")
    st.button(ui.sentence(f"Predict {quoted(guess)}"), on_click=_aim_at, args=(draft, guess))


def _aim_at(draft: Draft, target: str) -> None:
    draft.change(target=target, positives=(), threshold=None)


def show_target(draft: Draft, source: Source, problem: InputError | None) -> None:
    choice, unclear = with_defaults(source, draft.choice), isinstance(problem, UnclearTargetError)
    names, target = {name: name for name in source.frame}, None if unclear else choice.target
    options = {"index": None if unclear else 0, "placeholder": "Choose"}
    ui.select("Column to predict", "data.target", names, target, lambda name: _aim_at(draft, name), **options)
    if unclear:
        return
    values = source.frame[choice.target]
    counts = value_counts(values, most=MOST_VALUES)

    def cut(by_threshold: bool) -> None:
        if by_threshold:
            draft.change(positives=(), threshold=middle_threshold(source, choice.target))
        else:
            draft.change(positives=tuple(counts)[-1:], threshold=None)

    if choice.threshold is not None:
        shown = ui.showing("data.threshold", choice.threshold, lambda threshold: draft.change(threshold=threshold))
        st.number_input("Positive when above", format="%g", step=1.0, **shown)
    else:
        _show_positives(draft, counts, [value for value in choice.positives if value in counts])
    if values.dtype.kind == "f" and 2 < len(counts) < MOST_VALUES:
        st.toggle("Cut at a threshold", **ui.showing("data.cut", choice.threshold is not None, cut))


def _show_positives(draft: Draft, counts: dict[str, int], chosen: list[str]) -> None:
    hint = "The outcome that you are looking for. Probabilities are of this class."
    if len(counts) == 2:
        ui.select(
            "Positive class", "data.positive", {value: value for value in counts}, chosen[0] if chosen else None,
            lambda value: draft.change(positives=(value,)), help=hint,
        )  # fmt: skip
    elif len(counts) > 2:
        shown = ui.showing("data.positives", chosen, lambda values: draft.change(positives=tuple(values)))
        st.multiselect("Values that count as positive", list(counts), help=hint, placeholder="Choose", **shown)


def show_use(draft: Draft, source: Source) -> None:
    choice = draft.choice
    kinds = {column.name: column.kind for column in source.columns if column.name != choice.target}
    st.multiselect(
        "Columns to leave out",
        [name for name, kind in kinds.items() if kind not in ("identifier", "constant") or name in choice.drop],
        placeholder="None",
        help="Leave out what you will not know when a new case arrives, and what must not sway the decision.",
        **ui.showing("data.drop", list(choice.drop), lambda names: draft.change(drop=tuple(names))),
    )
    ways = {"": "A random quarter"} | {
        name: f"The latest by {name}" if kind == "date" else f"Whole groups of {name}"
        for name, kind in sorted(kinds.items(), key=lambda item: item[1] != "date")
        if kind != "picture"
    }
    way = choice.split_by or ""
    ui.select(
        "Rows to test on", "data.split_by", ways, way, lambda name: draft.change(split_by=name or None), help=SPLIT_HELP
    )
