import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from bqr_core import InputError, PILBoostClassifier, make_dataset
from bqr_core.data.synthetic import CURVES
from bqr_core.data.twists import flip_labels


@parametrize_with_checks([PILBoostClassifier(n_estimators=20), PILBoostClassifier(n_estimators=10, learning_rate=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def accuracy_under_noise(X, y, seed):
    X_train, X_test, y_train, y_test = train_test_split(X, y == 1, test_size=0.3, random_state=seed, stratify=y)
    return (
        PILBoostClassifier(random_state=seed).fit(X_train, flip_labels(y_train, 0.3, seed=seed)).score(X_test, y_test)
    )


def test_it_learns_xd6_through_30_percent_noise():
    runs = [accuracy_under_noise(*make_dataset("xd6", n_rows=973, random_state=seed), seed) for seed in range(8)]
    assert np.mean(runs) >= 0.91


def test_it_learns_pima_through_30_percent_noise(data_dir):
    table = pd.read_csv(data_dir / "paper" / "pima.csv")
    # The mean of eight such small splits moves by more than a point from one set of seeds to the next.
    runs = [accuracy_under_noise(table.iloc[:, :-1], table.iloc[:, -1], seed) for seed in range(16)]
    assert np.mean(runs) >= 0.70


def test_alpha_untwists_the_probabilities():
    x, _, labels = CURVES["d2"].sample(3000, 0)
    grid, noisy = np.linspace(-1, 1, 200), flip_labels(labels, 0.25, seed=0)
    proper, tilted = (
        PILBoostClassifier(alpha=alpha, random_state=0).fit(x[:, None], noisy).predict_proba(grid[:, None])[:, 1]
        for alpha in (1, 4)
    )
    clean = CURVES["d2"].probability(grid)
    assert np.abs(proper - (0.25 + 0.5 * clean)).mean() < 0.04
    assert np.abs(tilted - clean).mean() < 0.07


def test_it_reads_every_kind_of_column_and_matches_them_by_name():
    random = np.random.default_rng(0)
    causes = random.random((4, 800)) < 0.15
    filler = np.array(["the parcel came", "we rang them twice", "it was a long week", "nothing more to add"])
    rows = pd.DataFrame(
        {
            "id": [f"C-{row:04}" for row in range(800)],
            "plan": np.where(causes[0], "trial", random.choice(["basic", "plus", "family"], 800)),
            "fee": np.where(causes[1], np.nan, random.normal(size=800)),
            "joined": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(400 * causes[2] + random.integers(300, size=800), "D"),
            "remark": [f"{' and '.join(random.choice(filler, 4))} {'awful' * bad}" for bad in causes[3].tolist()],
        }
    )
    labels = np.where(causes.any(axis=0), "left", "stayed")
    model = PILBoostClassifier(random_state=0).fit(rows[:600], labels[:600])
    assert model.score(rows[600:].iloc[:, ::-1].assign(extra=1), labels[600:]) > 0.98
    strange = rows[:2].assign(plan=["unseen", None], fee=np.inf, joined=pd.NaT, remark=None)
    np.testing.assert_allclose(model.predict_proba(strange).sum(axis=1), 1)
    with pytest.raises(InputError, match='needs "plan"'):
        model.predict(rows.drop(columns="plan"))


def test_with_no_usable_column_it_answers_the_commoner_class():
    rows = pd.DataFrame({"same": np.ones(40)})
    assert PILBoostClassifier(random_state=0).fit(rows, np.arange(40) >= 8).predict(rows).all()


def test_a_grid_search_finds_that_xd6_needs_depth():
    search = GridSearchCV(
        make_pipeline(PILBoostClassifier(n_estimators=30, learning_rate=8)),
        {"pilboostclassifier__max_depth": [1, 3]},
        cv=2,
    )
    assert search.fit(*make_dataset("xd6", n_rows=600, random_state=0)).best_params_ == {
        "pilboostclassifier__max_depth": 3
    }


@pytest.mark.parametrize(
    "setting",
    [
        {"alpha": 0.5},
        {"alpha": np.inf},
        {"alpha": "auto"},
        {"n_estimators": 0},
        {"max_depth": 40},
        {"learning_rate": -1},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        PILBoostClassifier(**setting).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
