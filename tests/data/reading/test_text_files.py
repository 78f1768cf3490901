import bz2
import gzip
import lzma

import pandas as pd
import pytest

from bqr_core.data.reading import ReadOptions, load_table
from tests.raw_cells import raw_cells

HEADER = "depot,load,stops,late"


@pytest.fixture(scope="module")
def lines(clean):
    return clean.to_csv(index=False, header=False, float_format="%g").splitlines()


def load(lines, **options):
    return load_table("\n".join(lines).encode(), ReadOptions(**options))


def cells_of(lines):
    return raw_cells("\n".join(lines).encode())


def everywhere(old, new):
    return lambda rows: [line.replace(old, new) for line in [HEADER, *rows]]


def decimal_commas(separator):
    return lambda rows: [line.replace(".", ",") for line in everywhere(",", separator)(rows)]


# Each shape, and a word of the note that it must leave.
SHAPES = {
    "semicolons": (everywhere(",", ";"), None),
    "tabs": (everywhere(",", "\t"), None),
    "bars": (everywhere(",", " | "), None),
    "spaces": (everywhere(",", "   "), None),
    "padding": (everywhere(",", " , "), None),
    "padded quotes": (lambda rows: ['"' + line.replace(",", '", "') + '"' for line in [HEADER, *rows]], None),
    "each line in quotes": (lambda rows: [f'"{line}"' for line in [HEADER, *rows]], "one quoted cell"),
    "decimal commas": (decimal_commas(";"), "is read as"),
    "spaces and decimal commas": (decimal_commas(" "), "is read as"),
    "separator line": (lambda rows: ["sep=;", *everywhere(",", ";")(rows)], "above"),
    "stray separators": (lambda rows: [HEADER, *(f"{line},," for line in rows)], None),
    "stray separators in the header": (lambda rows: [f"{HEADER},", *rows], None),
    "empty columns": (lambda rows: ["," + line.replace(",", ",,", 1) for line in [HEADER, *rows]], "empty column"),
    "empty rows": (lambda rows: [HEADER, "", *rows[:5], ",,,", "  ", *rows[5:], ",,,", ""], "empty"),
    "title": (lambda rows: ["Deliveries, by depot, in 2024", "", HEADER, *rows], "above"),
    "title as wide as the table": (lambda rows: ["Deliveries, north, south, east, west", HEADER, *rows], "above"),
    "title over spaces": (lambda rows: ["Deliveries by depot and by day", *everywhere(",", " ")(rows)], "above"),
    "export details": (lambda rows: ["Exported,2024-01-31", "Rows,24,of,24", "", HEADER, *rows], "above"),
    "comments": (lambda rows: ["# one, two, three, four", "#x", HEADER, *rows[:9], "# a, b", *rows[9:]], "note"),
    "many comments": (lambda rows: [*["# a, b"] * 150, *everywhere(",", ";")(rows)], "comments"),
    "same names, other order": (lambda rows: [HEADER, *rows, "depot,stops,load,late", "Oslo,3,50.5,no"], "Another"),
    "commented header": (lambda rows: [f"# {HEADER}", *rows], None),
    "commented header over spaces": (lambda rows: ["# depot load stops late", *everywhere(",", " ")(rows)[1:]], None),
    "group names": (lambda rows: ["Trip,,Result,", HEADER, *rows], "above"),
    "repeated group names": (lambda rows: ["Trip,Trip,Trip,Result", HEADER, *rows], "above"),
    "placeholder names": (lambda rows: ["X1,X2,X3,Y", HEADER, *rows], "above"),
    "names over two rows": (lambda rows: ["depot,Trip,,late", ",load,stops,", *rows], "second header"),
    "units": (lambda rows: [HEADER, ",kg,,", *rows], "second header"),
    "units in full": (lambda rows: [HEADER, "(name),(kg),(count),(yes/no)", *rows], "second header"),
    "descriptions": (lambda rows: [HEADER, "Where from?,How heavy?,How many?,Was it late?", *rows], "second header"),
    "repeated header": (lambda rows: [HEADER, *rows[:9], HEADER.upper(), *rows[9:]], "repeats the header"),
    "stacked": (lambda rows: ["North", HEADER, *rows[:9], "", "South", HEADER, *rows[9:]], "title"),
    "total": (lambda rows: [HEADER, *rows, "Total,1234.5,99,"], "totals"),
    "total and mean": (lambda rows: [HEADER, *rows, "", "Total,1234.5,99,", "Average,50,4,"], "left out"),
    "bare sum": (lambda rows: [HEADER, *rows, f",,{sum(int(line.split(',')[2]) for line in rows)},"], "totals"),
    "footer": (lambda rows: [HEADER, *rows, "", "Source: dispatch log", "(24 rows affected)"], "(27, 28) hold a"),
    "footer with no gap": (lambda rows: [HEADER, *rows, "Printed on Monday,,,"], "Row 26 holds a title or note"),
    "code fence": (lambda rows: ["```csv", HEADER, *rows, "```"], "note"),
    "markdown": (lambda rows: [f"| {x.replace(',', ' | ')} |" for x in [HEADER, "---,---:,---,:---", *rows]], "note"),
    "scratch cells": (lambda rows: [f"{HEADER},,Mean", f"{rows[0]},,51.2", *(f"{x},," for x in rows[1:])], "Loose"),
    "scratch remark": (lambda rows: [HEADER, *rows[:3], f"{rows[3]},check", *rows[4:]], "Row 5"),
    "another table": (lambda rows: [HEADER, *rows, "", "driver,age,town", "Ann,41,Oslo", "Bo,37,Porto"], "Another"),
}  # fmt: skip


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_clean_table_and_says_what_was_done(shape, clean, lines):
    write, word = SHAPES[shape]
    table = load(write(lines))
    pd.testing.assert_frame_equal(table.frame, clean)
    assert word in " ".join(table.remarks) if word else not table.remarks


@pytest.mark.parametrize("shape", ["semicolons", "padded quotes", "title", "stacked", "footer", "empty rows", "total"])
def test_long_files_are_read_as_short_ones_are(shape, clean, lines):
    table = load(SHAPES[shape][0](lines * 30))
    pd.testing.assert_frame_equal(table.frame, pd.concat([clean] * 30, ignore_index=True))


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_compressed_text(packer, clean):
    pd.testing.assert_frame_equal(load_table(packer.compress(clean.to_csv(index=False).encode())).frame, clean)


def test_a_word_that_recurs_among_numbers_is_not_a_header():
    table = load(["c,y", *(f"{number + 0.5 if number % 7 else '<40'},{number % 2}" for number in range(42, 120))])
    assert (list(table.frame), len(table.frame), table.frame["c"].isna().sum()) == (["c", "y"], 78, 12)


def test_odd_rows_and_cells_over_several_lines_far_down_a_large_file():
    body = [f'"line {number}\nand the next",{number}' for number in range(60_000)]
    body[50_000:50_000] = ["alone"]
    table = load(file := ["text,n", *body])
    assert cells_of(file)["n"].tolist() == [*map(str, range(50_000)), "", *map(str, range(50_000, 60_000))]
    assert "Row 50002 ends early, so its last cells are missing." in table.notes


def test_no_header(clean, lines):
    table = load(lines)
    pd.testing.assert_frame_equal(table.frame, clean.set_axis([f"column_{n}" for n in (1, 2, 3, 4)], axis=1))
    assert not table.questions


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("a,,a,a_2", ["a", "column_2", "a_2_", "a_2"]),
        ("depot,2023,2024,late", ["depot", "2023", "2024", "late"]),
        ("0,1,2,3", ["0", "1", "2", "3"]),
        ("depot,2024-01-31,2024-02-29,late", ["depot", "2024-01-31", "2024-02-29", "late"]),
        ('"de\npot", <b>x</b> ,%{x},**y**', ["de pot", "<b>x</b>", "%{x}", "**y**"]),
        ("#,[load],# of stops,late", ["#", "[load]", "# of stops", "late"]),
        ("# of depot,load,stops,late", ["# of depot", "load", "stops", "late"]),
    ],
)
def test_odd_names(header, names, lines):
    frame = load([header, *lines]).frame
    assert (list(frame), len(frame)) == (names, len(lines))


@pytest.mark.parametrize("header", [HEADER, f",{HEADER}"])
def test_an_unnamed_row_number(header, clean, lines):
    table = load([header, *(f"{number},{line}" for number, line in enumerate(lines))])
    assert (table.columns[0].name, table.columns[0].kind) == ("(row name)", "identifier")
    pd.testing.assert_frame_equal(table.frame.iloc[:, 1:], clean)


@pytest.mark.parametrize(
    ("line", "cells", "word"),
    [
        ("Oslo,pending,3,no", ["Oslo", "pending", "3", "no"], "unreadable"),
        ("err,err,err,no", ["err", "err", "err", "no"], "unreadable"),
        ("Oslo,50.5", ["Oslo", "50.5", "", ""], "ends early"),
        ("Oslo,,,", ["Oslo", "", "", ""], "blank"),
        ("Bergen,,,", ["Bergen", "", "", ""], "blank"),
        ("Total,50.5,3,no", ["Total", "50.5", "3", "no"], ""),
        ("Paris, Texas,50.5,3,no", ["Paris, Texas", "50.5", "3", "no"], "rejoined"),
        ("Oslo, West,50.5,3,no", ["Oslo, West", "50.5", "3", "no"], "rejoined"),
        ('"Oslo,50.5,3,no', ['"Oslo', "50.5", "3", "no"], "stray quote"),
        ('"Os\nlo, ""N""",50.5,3,no', ['Os\nlo, "N"', "50.5", "3", "no"], ""),
        ("Oslo,3,no", None, "does not line up"),
        ("Oslo,50,5,3,no", None, "does not line up"),
    ],
)
@pytest.mark.parametrize("position", [0, 230, 240])
def test_an_odd_row_is_kept_in_place_or_reported(line, cells, word, position, lines):
    body = lines * 10
    table = load(file := [HEADER, *body[:position], line, *body[position:]])
    expected = [row.split(",") for row in body]
    expected[position:position] = [cells] if cells else []
    assert cells_of(file).to_numpy().tolist() == expected
    assert word in " ".join(table.remarks)


@pytest.mark.parametrize(
    ("text", "raw"),
    [
        ("a,b,c\n007, x ,N/A", {"a": ["007"], "b": [" x "], "c": ["N/A"]}),
        ("a,b,c\n1,,", {"a": ["1"], "b": [""], "c": [""]}),
        ("a,b,c\n,,5", {"a": [""], "b": [""], "c": ["5"]}),
        (
            "id,b,c\nA7,,\n1,x,2\n2,x,3\n3,x,4\nA8,,",
            {"id": ["A7", *"123", "A8"], "b": ["", *"xxx", ""], "c": ["", *"234", ""]},
        ),
        ("a,b\nx,y", {"a": ["x"], "b": ["y"]}),
        ("a;b\n1,5;2,5", {"a": ["1,5"], "b": ["2,5"]}),
        ("a,b\nred,yes\nred,yes\nred,yes", {"a": ["red"] * 3, "b": ["yes"] * 3}),
        ("x\n0.5", {"x": ["0.5"]}),
        ("x\n0,5\n1,25\n3", {"x": ["0,5", "1,25", "3"]}),
        ("town\nNew York\nLos Angeles", {"town": ["New York", "Los Angeles"]}),
        ("home town\nNew York\nLos Angeles", {"home town": ["New York", "Los Angeles"]}),
        ("when\n2024-01-01 10:00\n2024-01-02 11:00", {"when": ["2024-01-01 10:00", "2024-01-02 11:00"]}),
        ("1,5;2\n2,5;3", {"column_1": ["1,5", "2,5"], "column_2": ["2", "3"]}),
        ("a,b\n'x, y',1\n'z',2", {"a": ["x, y", "z"], "b": ["1", "2"]}),
        ('a,b\n"x \\"y\\", z",1\nw,2', {"a": ['x "y", z', "w"], "b": ["1", "2"]}),
        ('a\tb\n"Wow" she said\t1\n5" nail\t0', {"a": ['"Wow" she said', '5" nail'], "b": ["1", "0"]}),
        ("a,tags\n1,x;y;z\n2,u;v;w", {"a": ["1", "2"], "tags": ["x;y;z", "u;v;w"]}),
        ("colour,n\n#ff0000,1\n#00ff00,2", {"colour": ["#ff0000", "#00ff00"], "n": ["1", "2"]}),
        ("town       n\nNew York   1\nOslo       2", {"town": ["New York", "Oslo"], "n": ["1", "2"]}),
    ],
)
def test_tiny_files_keep_their_cells_as_given(text, raw):
    assert cells_of([text]).to_dict("list") == raw


@pytest.mark.parametrize(
    ("text", "option", "choice", "guessed", "settled"),
    [
        ("x;n\n1.234;1\n2.500;2", "decimal", ".", 1234, 1.234),
        ('x,n\n"1,234",1\n"2,500",2', "decimal", ",", 1234, 1.234),
        (
            "x,n\n01/02/2024,1\n03/05/2024,2",
            "date_order",
            "dmy",
            pd.Timestamp("2024-01-02"),
            pd.Timestamp("2024-02-01"),
        ),
        ("x,n\n21-03-15,1\n22-04-16,2", "date_order", "ymd", pd.Timestamp("2015-03-21"), pd.Timestamp("2021-03-15")),
        ("x;n\n1.970;0.5\n1.961;2", "decimal", ",", 1.97, 1970),
    ],
)
def test_true_ambiguity_is_asked_about_and_the_answer_settles_it(text, option, choice, guessed, settled):
    table = load([text])
    (question,) = table.questions
    assert (question.option, table.frame["x"][0]) == (option, guessed)
    assert choice in question.choices
    answered = load_table(text.encode(), ReadOptions().answered(question, choice))
    assert (answered.questions, answered.frame["x"][0]) == ((), settled)


def test_numbers_that_may_be_excel_dates_are_kept_and_asked_about():
    text = "\n".join(["Cohort,n", *(f"{45292 + 3 * step},{step % 2}" for step in range(160))])
    table = load([text])
    assert (table.columns[0].kind, table.questions[0].choices) == ("numeric", ("numeric", "date"))
    answered = load_table(text.encode(), ReadOptions().answered(table.questions[0], "date"))
    assert answered.frame["Cohort"][0] == pd.Timestamp("2024-01-01")


def test_other_columns_settle_an_ambiguous_one():
    table = load(["a;b;from;to", "1.234;0,5;01/02/2024;25/02/2024", "2.500;1,5;03/05/2024;26/05/2024"])
    assert table.frame.iloc[0].tolist() == [1234, 0.5, pd.Timestamp("2024-02-01"), pd.Timestamp("2024-02-25")]
    assert not table.questions


def test_mixed_units_and_mixed_date_orders_are_not_passed_over():
    weights = load(["w,n", *(f"{number} {'kg' if number % 2 else 'lb'},1" for number in range(50, 90))])
    assert weights.columns[0].kind != "numeric"
    assert "mixes units" in weights.questions[0].text
    days = load(["d,n", "25/12/2023,1", "26/12/2023,1", "12/27/2023,1", "01/02/2024,1"])
    assert "12/27/2023" in days.questions[0].text


@pytest.mark.parametrize("code", ["999", "-1"])
def test_a_sentinel_is_pointed_out_and_can_be_declared(code):
    text = "\n".join(["days,other", *(f"{days},{code}.0" for days in [code, code, 3, 5, 8, 13, 21, 3]), "4,0.5"])
    table = load([text])
    (question,) = table.questions
    assert (question.column, question.choices, table.frame["days"].isna().sum()) == ("days", (code,), 0)
    assert load_table(text.encode(), ReadOptions().answered(question, code)).frame.isna().sum().tolist() == [2, 0]
    assert load([text], missing=[code]).frame.isna().sum().tolist() == [2, 8]


def test_overrides(lines):
    table = load(
        ["X1,X2,X3,Y", HEADER, *lines, "NA,1,1,no"], header_row=1, kinds={"X3": "categorical"}, not_missing=["na"]
    )
    assert [column.kind for column in table.columns] == ["categorical", "numeric", "categorical", "categorical"]
    assert (table.frame["X1"].iloc[-1], len(table.frame)) == ("NA", len(lines) + 1)
    assert len(load([HEADER, *lines], header_row=0).frame) == len(lines) + 1
    assert list(load(["a;b,c", "1;2,3"], separator="comma").frame) == ["a;b", "c"]


def test_the_detected_options_read_the_file_again_in_the_same_way(clean, lines):
    content = "\n".join(["Title", "", *SHAPES["decimal commas"][0](lines)]).encode("cp1252")
    options = load_table(content).options
    assert options == ReadOptions(header_row=3, separator=";", decimal=",", encoding="cp1252")
    pd.testing.assert_frame_equal(load_table(content, options).frame, clean)
