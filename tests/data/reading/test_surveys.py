"""Exports with rows of questions or answer types under the column names."""

import json

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.reading import load_cells

RANDOM = np.random.default_rng(0)
ANSWERS = {
    "key": 3_200_000_000 + RANDOM.integers(10**6, size=60),
    "start": pd.date_range("2024-03-01", periods=60, freq="7h").astype(str),
    "progress": [100] * 60,
    "finished": RANDOM.choice(["True", "False"], 60),
    "age": RANDOM.integers(18, 80, 60),
    "plan": RANDOM.choice(["Basic", "Pro"], 60),
    "phone": RANDOM.choice(["Phone", ""], 60),
    "tablet": RANDOM.choice(["Tablet", ""], 60),
    "why": [f"because of reason {word}" for word in RANDOM.choice([*"abcdefghijklmnop"], 60)],
    "renew": RANDOM.choice(["Yes", "No"], 60),
}
QUESTIONS = {
    "start": ("StartDate", "Start Date"),
    "progress": ("Progress", "Progress"),
    "finished": ("Finished", "Finished"),
    "age": ("Q1", "How old are you?"),
    "plan": ("Q2", "Which plan do you have?"),
    "why": ("Q3", "Why?"),
    "renew": ("Q4", "Would you renew?"),
}
IMPORT_IDS = {key: (*cells, json.dumps({"ImportId": f"QID{len(key)}"})) for key, cells in QUESTIONS.items()}
ANSWER_TYPES = {
    "key": ("Respondent ID", ""),
    "start": ("Start Date", ""),
    "age": ("Age", "Open-Ended Response"),
    "plan": ("Which plan?", "Response"),
    "phone": ("Which devices?", "Phone"),
    "tablet": ("", "Tablet"),
    "why": ("Why?", "Open-Ended Response"),
    "renew": ("Would you renew?", "Response"),
}


def only(header, keys):
    return {key: header[key] for key in keys.split()}


HEADERS = {
    "questions and ids": IMPORT_IDS,
    "questions and ids, over words alone": only(IMPORT_IDS, "finished plan renew"),
    "answer types and options": ANSWER_TYPES,
    "answer types": only(ANSWER_TYPES, "key age plan why renew"),
    "one answer type": only(ANSWER_TYPES, "key start renew"),
}
WITHOUT_MARKS = {
    "questions": QUESTIONS,
    "answer types in another language": {
        "key": ("Nummer", ""),
        "plan": ("Tarif", "Antwort"),
        "renew": ("Treu", "Antwort"),
    },
}


@pytest.mark.parametrize(
    ("shape", "rows"),
    [*((shape, rows) for shape in HEADERS for rows in (2, 8, 60)), *((shape, 60) for shape in WITHOUT_MARKS)],
)
@pytest.mark.parametrize("scoring", [False, True])
def test_the_answers_are_read_under_the_first_rows_names(shape, rows, scoring):
    header = (HEADERS | WITHOUT_MARKS)[shape]
    export = pd.DataFrame({key: [*cells, *map(str, ANSWERS[key][:rows])] for key, cells in header.items()})
    table = load_cells(export.to_csv(index=False, header=False).encode(), scoring=scoring)
    assert table.frame.to_numpy().tolist() == export[-rows:].to_numpy().tolist()
    assert list(table.frame) == [cells[key in ("phone", "tablet")] for key, cells in header.items()]
    assert "header row" in " ".join(table.remarks)


@pytest.mark.parametrize(
    "text", ['n,payload\n,"{""a"":1}"\n2,"{""a"":2}"\n3,', "n,arm\n1,Response\n2,None\n3,Response"]
)
def test_such_cells_in_a_case_are_data(text):
    assert len(load_cells(text.encode()).frame) == 3
