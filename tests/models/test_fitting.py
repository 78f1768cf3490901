"""What a default fit promises on any table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from bqr_core import BQRClassifier
from bqr_core.data.columns import judge
from bqr_core.models.fitting import fit_encoder, fit_network
from bqr_core.models.rivals.inputs import Folds
from bqr_core.models.rivals.tree_fitting import fit_trees
from bqr_core.records import Recipe
from bqr_core.stats.links import log_loss
from bqr_core.work import drain

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "amount": np.where(RNG.random(600) < 0.1, np.nan, RNG.lognormal(size=600)),
        "plan": RNG.choice(["Basic", "Plus", "Gold", None], 600),
        "shop": [f"shop {n}" for n in RNG.integers(100, size=600)],
        "age": RNG.integers(18, 80, size=600).astype(float),
        "note": [" ".join(RNG.choice([f"word{n}" for n in range(60)], 8)) for _ in range(600)],
        "region": RNG.choice(["North", "South"], 600),
    }
)
LABELS = ((TABLE.age - 50) / 10 + (TABLE.plan == "Gold") + RNG.logistic(size=600) > 0).to_numpy()


def by_network(table):
    return BQRClassifier(random_state=0, max_epochs=10).fit(table[:500], LABELS[:500]).predict_proba(table[500:])


def by_trees(table):
    encoder, encoded = drain(fit_encoder(table[:500], judge(table)))
    return drain(fit_trees(encoder, encoded, Folds.deal(LABELS[:500], None, 0)))[0].predict(table[500:]).probability


@pytest.mark.parametrize("answers", [by_network, by_trees])
def test_neither_the_order_nor_the_names_of_columns_change_a_fit(answers):
    np.testing.assert_allclose(answers(TABLE.iloc[:, ::-1].add_prefix("the ")), answers(TABLE), atol=1e-9)


def test_out_of_fold_predictions_find_nothing_in_pure_noise():
    """With this many columns, any choice of inputs that had seen the left-out labels would look like skill."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(2000, 60))).add_prefix("x")
    table["shop"], labels = [f"shop {n}" for n in rng.integers(400, size=2000)], rng.random(2000) < 0.5
    log_odds = drain(fit_network(table, judge(table), labels, Recipe())).out_of_fold.log_odds
    assert roc_auc_score(labels, log_odds) < 0.54  # three standard errors
    assert log_loss(log_odds, labels).mean() > np.log(2) - 0.003


def test_a_few_thresholds_among_idle_columns_are_found():
    rng = np.random.default_rng(2)
    x = rng.normal(size=(6000, 16))
    truth = np.where((x[:, 0] > 1.5) | ((x[:, 1] > 0.5) & (x[:, 2] < -0.5)), 3.0, -3.0)
    labels = truth + rng.logistic(size=6000) > 0
    said = BQRClassifier(random_state=0).fit(x[:3000], labels[:3000]).predict_proba(x[3000:])[:, 1]
    loss, least = (log_loss(each, labels[3000:]).mean() for each in (np.log(said / (1 - said)), truth[3000:]))
    assert loss < 1.3 * least
