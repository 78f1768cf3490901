"""An invented table of subscribers, with the categories and gaps of a real one."""

import numpy as np
import pandas as pd

from bqr_core.stats.links import sigmoid

BUSINESS_TARGET = "Cancelled"


def business_table(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Subscribers, and whether each cancelled. Region and age have no effect, so that an explanation can show it."""

    def category(shares: dict[str, float]) -> pd.Categorical:
        return pd.Categorical.from_codes(rng.choice(len(shares), rows, p=list(shares.values())), list(shares))

    def gaps(share: float) -> np.ndarray:
        return rng.random(rows) < share

    plan = category({"Basic": 0.45, "Plus": 0.35, "Premium": 0.2})
    contract = category({"Monthly": 0.52, "One year": 0.28, "Two years": 0.2})
    payment = category({"Card": 0.45, "Direct debit": 0.35, "Invoice": 0.2})
    region = category({"East": 0.25, "North": 0.25, "South": 0.25, "West": 0.25})
    months = np.ceil(72 * rng.beta(1.0 + 0.6 * contract.codes, 2.0))
    bill = np.round((24 + 19.0 * plan.codes) * rng.lognormal(0, 0.2, rows), 2)
    mood = rng.normal(size=rows)
    calls = rng.poisson(np.exp(0.2 - 0.45 * mood))
    satisfaction = np.clip(np.round(6.6 + 1.7 * mood + rng.normal(0, 0.6, rows)), 1, 10)
    hours = np.round(rng.gamma(3.0, 3.0, rows), 1)
    age = np.round(18 + 62 * rng.beta(2.0, 3.0, rows))

    log_odds = (
        -2.1
        - 1.25 * contract.codes
        + 2.8 * np.exp(-months / 12)
        + 0.03 * (bill - 38)
        + 0.65 * np.maximum(calls - 1, 0)
        - 1.15 * mood
        + 1.9 * sigmoid(5 - hours) * (1 + 0.5 * plan.codes)  # paying for more than one uses
        + 0.7 * (payment == "Invoice")
    )
    cancelled = rng.random(rows) < sigmoid(log_odds)
    payment[gaps(0.02)] = np.nan
    return pd.DataFrame(
        {
            "Customer ID": [f"C{number:06d}" for number in range(1, rows + 1)],
            "Months as customer": months,
            "Contract": contract,
            "Plan": plan,
            "Monthly bill": bill,
            "Hours used a week": np.where(gaps(0.03), np.nan, hours),
            "Support calls": calls.astype(np.float64),
            "Satisfaction (1-10)": np.where(gaps(0.12), np.nan, satisfaction),
            "Payment method": payment,
            "Age": np.where(gaps(0.05), np.nan, age),
            "Region": region,
            BUSINESS_TARGET: pd.Categorical.from_codes(cancelled.astype(int), ["no", "yes"]),
        }
    )
