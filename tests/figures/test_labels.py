import pytest

from bqr_core.figures.labels import towards_classes, wrapped, wrapped_apart


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Two year", "Two year"),
        ("Credit card (automatic)", "Credit card<br>(automatic)"),
        ("monthly_charges_in_2024", "monthly_<br>charges_in_20…"),
        ("A" * 20, "A" * 14 + "<br>" + "A" * 6),
        ("<b>bold</b> and 5%", "&lt;b&gt;bold&lt;/b&gt;<br>and 5&#37;"),
    ],
)
def test_a_label_takes_more_lines_and_loses_at_most_its_end(text, label):
    assert wrapped(text, 14) == label


def test_labels_that_differ_only_at_a_lost_end_stay_apart():
    questions = [f"How likely are you to recommend us to a {whom}" for whom in ("friend", "colleague")]
    assert wrapped_apart([*questions, "Age"], 14) == ["…friend", "…colleague", "Age"]


def test_long_classes_are_named_whole_on_an_axis():
    names = ("Customer kept the subscription", "Customer cancelled it")
    assert all(name in towards_classes(names, "score") for name in names)
