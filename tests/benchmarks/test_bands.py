"""What the bands benchmark should show, on its smaller tables and first seeds."""

from benchmarks.bands import FIRST_POOLED, curves, measure, numeric_tables


def assert_holds(scores, kind):
    runs = scores[scores.kind == kind]
    assert 0.76 <= runs.holds.mean() <= 0.84
    assert runs.groupby("table").holds.mean().min() >= 0.70
    assert runs.pinball.mean() <= scores[scores.kind == FIRST_POOLED].pinball.mean()


def test_bands_hold_on_200_rows_of_each_curve():
    scores = measure(curves(200), range(3), cuts=[1])
    assert_holds(scores, "calibrated")
    assert_holds(scores, "cut-points: 1")


def test_bands_hold_on_real_targets(data_dir):
    tables = {name: load for name, load in numeric_tables(data_dir).items() if name not in ("california", "protein")}
    assert len(tables) == 6
    assert_holds(measure(tables, range(2)), "calibrated")
