import base64
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bqr_core import InputError, read_table
from bqr_core.data.drawings.drawing import MOST_POINTS, NOISES, Drawing
from bqr_core.data.drawings.starts import starts
from bqr_core.data.leaks import find_leaks
from bqr_core.data.safe_csv import csv_bytes
from bqr_core.data.samples import find_sample, sample_dataset, sample_source

POINTS = st.lists(st.tuples(st.integers(0, 255), st.integers(0, 255), st.integers(0, 3)), max_size=20).map(tuple)


def dataset_of(drawing):
    choice = find_sample("drawing").choice(drawing=drawing)
    return sample_dataset(sample_source(choice), choice)


def test_the_manuals_example_means_what_it_says():
    table = Drawing.read("points.2.AAA__9").table()
    assert table.to_dict("list") == {"x": [-1, 1], "y": [-1, 1], "label": ["no", "yes"]}


@settings(derandomize=True, max_examples=50)
@given(POINTS)
def test_a_code_is_the_base64url_of_its_points_and_reads_back(points):
    drawing = Drawing("points", points)
    digits = (base64.urlsafe_b64encode((1024 * x + 4 * y + mark).to_bytes(3))[1:].decode() for x, y, mark in points)
    assert drawing.code == f"points.{len(points)}.{''.join(digits)}"
    assert Drawing.read(drawing.code) == drawing


def test_no_code_that_is_cut_short_passes_for_a_smaller_drawing():
    code = Drawing("points", ((1, 2, 0),) * 12).code
    for length in range(len(code)):
        with pytest.raises(InputError):
            Drawing.read(code[:length])


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("points.3.AAAAA", "cut short after 1 of 3"),
        ("points.1.AAAA", "goes on"),
        (f"points.{MOST_POINTS + 1}." + "AAA" * (MOST_POINTS + 1), "at most 1,000"),
        ("points." + "9" * 5000 + ".", "not written"),
        ("points.1.<b>", "not written"),
        ("points.١.AAA", "not written"),
        ("curve.1.AAA", "two points"),
        ("curve.2.__8AAA", "left to right"),
    ],
    ids=lambda text: text[:16],
)
def test_nonsense_is_refused_with_its_cause(code, cause):
    with pytest.raises(InputError, match=cause):
        Drawing.read(code)


@pytest.mark.parametrize(
    ("drawing", "lack"),
    [
        (Drawing("points", ()), 'a cloud of "yes" and a cloud of "no"'),
        (Drawing("points", ((9, 9, 1),) * 20), 'Paint 3 more "no" points:'),
        (Drawing("points", ((1, 1, 1), (2, 2, 3), (3, 3, 0))), '1 more "yes" point and 2 more "no" points'),
        (Drawing("curve", ((0, 255, 0), (255, 255, 0)), noise_size=0.1), "above zero that hardly a row is no"),
    ],
)
def test_a_drawing_that_no_model_could_learn_says_what_it_lacks(drawing, lack):
    with pytest.raises(InputError, match=lack):
        dataset_of(drawing)


@pytest.mark.parametrize("shape", NOISES)
def test_a_curves_rows_scatter_around_it_by_the_size_of_the_noise(shape):
    rows = Drawing("curve", ((0, 0, 0), (255, 255, 0)), shape, 0.4).sample()
    errors = pd.Series(rows.z - rows.x)
    assert (errors.mean(), errors.std()) == pytest.approx((0, 0.4), abs=0.04)
    assert (errors.skew() > 1) == (shape == "skewed")
    assert (rows.labels == (rows.z > 0)).all()


@pytest.mark.parametrize("title", ["Spirals", "A wave"])
def test_the_download_is_the_table_that_other_pages_use(title, tmp_path):
    (tmp_path / "file.csv").write_bytes(csv_bytes(starts()[title].table()))
    pd.testing.assert_frame_equal(read_table(tmp_path / "file.csv"), dataset_of(starts()[title]).table)


def test_drawings_that_differ_never_share_a_cached_result():
    wave, moons = starts()["A wave"], starts()["Moons"]
    drawings = wave, replace(wave, noise_size=0.3), replace(wave, noise_shape="skewed"), moons
    drawings += (replace(moons, points=moons.points[:-1]),)
    assert len({drawing.key for drawing in drawings}) == len({dataset_of(one).key for one in drawings}) == 5


def test_two_clouds_side_by_side_are_no_leak_as_they_would_be_in_a_file():
    clouds = dataset_of(Drawing("points", tuple((4 * k, 37 * k % 256, k // 30) for k in range(60))))
    assert not find_leaks(clouds) and find_leaks(replace(clouds, choice=replace(clouds.choice, drawing=None)))


def test_every_start_fits_in_a_link_and_has_no_twins():
    for drawing in starts().values():
        assert Drawing.read(drawing.code) == drawing
        assert len(np.unique(drawing.places, axis=0)) == len(drawing.points)
