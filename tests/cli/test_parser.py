from pathlib import Path

import pytest

from bqr_core import InputError
from bqr_core.cli import build_parser


@pytest.mark.parametrize(
    ("words", "name", "value"),
    [
        ("a.csv --threshold -1e3", "threshold", -1000),
        ("a.csv --threshold -.5", "threshold", -0.5),
        ("a.csv --missing -1,5 --missing=-- --missing=- --missing=-9", "missing", ["-1,5", "--", "-", "-9"]),
        ("a.csv --target=--", "target", "--"),
        ("a.csv --missing-in=a=-- --missing-in -1h=-2", "missing_in", [("a", "--"), ("-1h", "-2")]),
        ("a.csv --costs 1 -2e1 -3", "costs", [1, -20, -3]),
        ("--json -1.csv", "files", [Path("-1.csv")]),
        ("-- --a=--", "files", [Path("--a=--")]),
    ],
)
def test_a_value_may_start_with_a_dash(words, name, value):
    assert getattr(build_parser().parse_args(["fit", *words.split()]), name) == value


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        ("fit a.csv --threshold=--", "'--' is not a number"),
        ("fit a.csv --seed -1e3", "'-1e3' is not a whole number"),
        ("predict a.bqr a.csv --out b.csv -1e3", "unrecognized arguments: -1e3"),
        ("fit a.csv --missing --json", "expected one argument"),
        ("app --port -1x", "invalid int value: '-1x'"),
    ],
)
def test_a_refusal_quotes_what_was_typed(words, refusal):
    with pytest.raises(InputError, match=refusal):
        build_parser().parse_args(words.split())
