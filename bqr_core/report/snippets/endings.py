"""How each page's snippet ends. Each follows the blocks of ``rows``, and says what public names cannot give."""

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.data.twists import STREAM, Twist
from bqr_core.report.snippets.rows import MOST_LISTED
from bqr_core.report.snippets.source import block, comment, enclosed, literal, one_row
from bqr_core.stats.policies.policy import Policy
from bqr_core.stats.tilt import ALPHAS
from bqr_core.studies.decide.caps import needs_trials
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.explain import rows_explained
from bqr_core.studies.noise.twisted import MOST_HELD_OUT
from bqr_core.studies.noise.untwisting import MOST_ROWS
from bqr_core.studies.training import Run

_NORMAL = "np.vectorize(math.erfc)(gap / ({} * 2**0.5)) / 2"
_BUMPS = "2 * ((1 - 3 * x + 18 * x**2) * np.exp(-4.5 * x**2) - 1.5)"
# Each sample curve's shape, and the chance that its noise exceeds ``gap``.
_CURVES = {
    "d1": ("5 * np.sin(8 * x)", _NORMAL.format(1)),
    "d2": ("8 * x**2", _NORMAL.format(0.5)),
    "d3": ("(np.sqrt(16 * x**2 + 5) - 2.5)", "np.clip(0.5 - gap / 0.6, 0, 1)"),
    "d4": ("2 * x * np.sin(0.5 / x)", _NORMAL.format(0.5)),
    "d5": (_BUMPS, _NORMAL.format(0.25)),
    "d6": (_BUMPS, "np.exp(-np.maximum(gap, 0) / 0.5)"),
}


def class_counts() -> str:
    return 'print(f"{y.sum():,} of {len(y):,} rows are positive; {X.shape[1]} columns are used")'


def scores(weight: str | None = None) -> str:
    by = ", sample_weight=weights" if weight else ""
    return block(
        "p = model.predict_proba(X_test)[:, 1]",
        f"weights = table[{literal(weight)}][held]" if weight else "",
        f'print(f"Held-out accuracy {{model.score(X_test, y_test{by}):.1%}}")',
        f'print(f"Held-out AUC {{metrics.roc_auc_score(y_test, p{by}):.3f}}")',
        f'print(f"Held-out log-loss {{metrics.log_loss(y_test, p{by}):.3f}}")',
    )


def retention(min_confidence: float) -> str:
    return block(
        "answers, confidence = model.predict(X_test), model.predict_confidence(X_test)",
        f"kept = confidence >= {literal(min_confidence)}",
        'print(f"Answers {kept.sum():,} of {len(kept):,} rows and gets {(answers != y_test)[kept].sum():,} wrong")',
        "print(retention_curve(y_test, answers, confidence))",
    )


def flipped_labels(twist: Twist, seed: int) -> str:
    """Defines ``noisy``, for a twist that only flips labels."""
    no_rate, yes_rate = twist.flip_rates
    return block(
        "# Flip the labels that the app does.",
        f"turn, noisy = np.random.default_rng([{seed}, *{STREAM!r}]).random(len(y_train)), y_train.copy()",
        f"for label, rate in [(False, {literal(no_rate)}), (True, {literal(yes_rate)})]:",
        "    rows = np.flatnonzero(y_train == label)",
        "    noisy[rows[np.argsort(turn[rows])[: round(rate * len(rows))]]] = not label",
    )


def untwisting(dataset: Dataset, alpha: float) -> str:
    cut_down = (
        f"The page trains on at most {MOST_ROWS:,} rows and scores at most {MOST_HELD_OUT:,}. "
        "If there are more here, its numbers differ from these."
    )
    measure = "KL from the truth" if dataset.curve else "Held-out log-loss"
    return block(
        comment(cut_down) if len(dataset) > MOST_ROWS else "",
        _clean_chances(dataset),
        "twisted = model.predict_proba(rows)[:, 1]",
        "log_odds = np.log(twisted / (1 - twisted).clip(1e-16))",
        f"untwisted = np.exp(-np.logaddexp(0, -{alpha:g} * log_odds))",
        "entropy = -sum(p * np.log(p.clip(1e-12)) for p in (clean, 1 - clean))",
        "\ndef distance(alpha):",
        "    return np.mean(np.logaddexp(0, alpha * log_odds) - clean * alpha * log_odds - entropy)\n",
        f'print(f"{measure} {{distance(1):.3f}}; with α = {alpha:g}, {{distance({alpha:g}):.3f}}")',
        f"best = min(np.linspace({ALPHAS[0]:g}, {ALPHAS[-1]:g}, {len(ALPHAS)}), key=distance)",
        'print(f"The best α is {best:g}")',
    )


def _clean_chances(dataset: Dataset) -> str:
    """Defines ``rows``, and ``clean``, which is what the model should say of them."""
    if not dataset.curve:
        return "rows, clean = X_test, y_test.astype(float)"
    shape, above = _CURVES[dataset.choice.sample or ""]
    return block(
        "# The true chance of yes is that of the noise carrying the hidden number over its threshold.",
        "x = np.linspace(-1, 1, 1201)[1::2]",
        f"gap = {literal(dataset.curve.threshold)} - {shape}",
        f'rows, clean = pd.DataFrame({{"x": x}}), {above}',
    )


def importance(run: Run) -> str:
    count = rows_explained(run)
    return block(
        f"rows = X_test.iloc[np.random.default_rng(0).choice(len(X_test), {count}, replace=False)]",
        "explanation = explain(model, rows, random_state=0)",
        "importance = pd.Series(np.abs(explanation.values).mean(axis=0), explanation.feature_names)",
        'print((importance / importance.sum()).sort_values(ascending=False).map("{:.0%}".format))',
    )


def saved_model(file_name: str) -> str:
    return f"model = load_model({literal(file_name)})"


def one_case(row: pd.DataFrame, *, quantiles: bool = True) -> str:
    return block(
        one_row("case", row),
        'print(f"Chance {model.predict_proba(case)[0, 1]:.1%}, confidence {model.predict_confidence(case)[0]:.3f}")',
        "print(pd.Series(model.predict_quantiles(case)[0], model.levels_).round(3))" * quantiles,
    )


def policy_outcomes(decision: Decision, amount: str | None = None) -> str:
    policy = decision.policy
    counted = block(
        comment(
            "The thresholds are copied from the page. Finding them takes the app's out-of-fold predictions and its "
            "check for unfamiliar rows, which are not public; `bqr fit` does both."
        ),
        "p = model.predict_proba(X_test)[:, 1]",
        *_decided(policy, amount),
        _unfamiliar(np.flatnonzero(decision.evidence.unfamiliar).tolist()),
        "wrong = decided & (yes != y_test)",
        'print(f"Decides {decided.sum():,} of {len(p):,} rows and gets {wrong.sum():,} wrong")',
    )
    exact = not needs_trials(policy.goal, decision.evidence)
    return "\n\n".join(filter(None, (counted, _certificate(policy) if exact else "")))


def _decided(policy: Policy, amount: str | None) -> list[str]:
    """Defines ``yes`` and ``decided``."""
    goal, low, high = policy.goal, literal(policy.no_below), literal(policy.yes_above)
    amounts = [f"amount = table[{literal(amount)}][held].to_numpy(float)"] if amount else []
    if goal.costs_vary:
        bar = "np.inf" if policy.review_above is None else literal(policy.review_above)
        return [
            *amounts,
            f"cost_of_no = p * ({literal(goal.miss_cost)} + {literal(goal.miss_share)} * amount)",
            f"cost_of_yes = (1 - p) * ({literal(goal.false_alarm_cost)} + {literal(goal.false_alarm_share)} * amount)",
            "yes = cost_of_yes < cost_of_no",
            f"decided = (np.minimum(cost_of_no, cost_of_yes) <= {bar}) & (amount >= 0)",
        ]
    no = f"(p < {low})" if policy.ceiling is None else f"((p < {low}) & (amount <= {literal(policy.ceiling)}))"
    return [*amounts, f"yes = p > {high}", f"decided = {no} | yes", *["decided &= amount >= 0"] * bool(amount)]


def _unfamiliar(positions: list[int]) -> str:
    if len(positions) > MOST_LISTED:
        return comment(f"The page also reviews {len(positions):,} unfamiliar rows, so it may decide fewer than this.")
    return enclosed("decided[[", map(literal, positions), "]] = False  # unfamiliar") if positions else ""


def _certificate(policy: Policy) -> str:
    if not policy.goal.max_error:
        return ""
    return block(
        "# The same test with no pilot rows starts elsewhere, so its threshold can differ from the page's.",
        "answers, confidence = model.predict(X_test), model.predict_confidence(X_test)",
        f"print(certify(y_test, answers, confidence, max_error={literal(policy.goal.max_error)}))",
    )
