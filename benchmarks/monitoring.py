"""How often does Monitor cry wolf, and how soon does it catch a broken cap?

python -m benchmarks.monitoring [--runs 200]

A model is fitted, certified and saved. Two years of cases are then drawn so that each cap's true rate is as stated,
written as CSV, and checked after every month. Rates exactly at the cap are the worst case for a false alarm.
"""

import argparse
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.markdown import print_heading, print_row
from benchmarks.threads import use_one_thread
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.roles import Roles
from bqr_core.models.file.storage import model_bytes, parse_model
from bqr_core.models.model import Model
from bqr_core.records import Recipe
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.monitor.cases import Cases, Layout, read_cases
from bqr_core.studies.monitor.handover import model_to_save
from bqr_core.studies.monitor.promise import watch_caps
from bqr_core.studies.monitor.sample import sample_of
from bqr_core.studies.training import train
from bqr_core.work import drain

CAP, MONTHS, DAYS_A_MONTH, START = 0.1, 24, 30, np.datetime64("2030-01-01")
CAPPED_ERROR = Goal(max_error=CAP)


@dataclass(frozen=True)
class Setting:
    """With an ``audit``, only that share of the automatic answers get an outcome."""

    goal: Goal = CAPPED_ERROR
    weighted: bool = False
    dated: bool = True
    audit: float | None = None


SETTINGS = {
    "Error": Setting(),
    "Error, with no dates": Setting(dated=False),
    "Error, weighted rows": Setting(weighted=True),
    "Missed and false alarms, in each of 3 groups": Setting(
        Goal(max_missed=CAP, max_false_alarms=CAP, in_each_group=True)
    ),
    "Missed amount": Setting(Goal(max_missed_amount=CAP)),
    "Missed, from an audit of 20%": Setting(Goal(max_missed=CAP), audit=0.2),
}


def loans(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    risk = rng.normal(size=rows)
    return pd.DataFrame(
        {
            "risk": risk.round(5),
            "size": (1000 * rng.lognormal(0, 1, rows)).round(2),
            "region": rng.choice(["north", "south", "east"], rows),
            "stands for": rng.lognormal(0, 0.5, rows).round(2),
            "lost": (rng.random(rows) < expit(3 * risk - 0.5)).astype(int),
        }
    )


@cache
def saved(goal: Goal, weighted: bool) -> tuple[Model, pd.DataFrame]:
    """The model, and a pool of new cases with its decisions."""
    roles = Roles(protect=("region",), amount="size", weight="stands for" if weighted else None)
    choice, rng = Choice(target="lost", drop=("stands for",), roles=roles), np.random.default_rng(0)
    run = drain(train(build_dataset(Source.of("loans", loans(8000, rng)), choice), Recipe(model="logistic")))
    model, pool = parse_model(model_bytes(model_to_save(run, decide(run, goal)))), loans(20_000, rng)
    return model, pool.assign(decision=_read(model, pool).decisions)


def later_cases(setting: Setting, rates: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """One case for each of ``rates``, which is its chance of every mistake that a cap counts."""
    goal, pool, rows = setting.goal, saved(setting.goal, setting.weighted)[1], len(rates)

    def drawn(among: pd.Series) -> np.ndarray:
        return rng.choice(np.flatnonzero(among), rows)

    if goal.max_error:
        table = pool.iloc[drawn(pool["decision"] != REVIEW)]
        labels = (table["decision"] == YES) ^ (rng.random(rows) < rates)
    else:
        labels, (no, yes) = rng.random(rows) < 0.4, (pool["decision"] == answer for answer in (NO, YES))
        odds = rates / (1 - rates) * (pool["size"][~no].mean() / pool["size"][no].mean() if goal.needs_amount else 1)
        wrong = rng.random(rows) < odds / (1 + odds)
        table = pool.iloc[np.select([labels & wrong, labels, wrong], [drawn(no), drawn(~no), drawn(yes)], drawn(~yes))]
    table = table.assign(lost=np.asarray(labels, dtype=float))
    if setting.audit:
        audited = (table["decision"] != REVIEW) & (rng.random(rows) < setting.audit)
        table = table.assign(bqr_audit=audited, lost=table["lost"].where(audited | (table["decision"] == REVIEW)))
    return table.drop(columns="decision")


def false_alarm(setting: Setting, cases_a_month: int, seed: int, months: int = MONTHS) -> bool:
    """Of dated cases that all weigh the same, the last reading holds every earlier one."""
    days = np.arange(months * cases_a_month) * DAYS_A_MONTH // cases_a_month
    table = later_cases(setting, np.full(len(days), CAP), np.random.default_rng(seed))
    cases = _read(saved(setting.goal, setting.weighted)[0], table.assign(day=START + days) if setting.dated else table)
    once = setting.dated and not (setting.weighted or setting.audit or setting.goal.needs_amount)
    samples = (sample_of(cases, cases.fresh & (days < DAYS_A_MONTH * month)) for month in range(months, 0, -1))
    return any(
        each.status == "broken" for sample in islice(samples, once or None) for each in watch_caps(cases, sample)
    )


def cases_to_alarm(good: int, cases_a_day: int, seed: int, bad: int = 1000) -> float:
    """Decided cases at twice the cap until the alarm, after so many ``good`` ones at half of it."""
    days, setting = np.arange(good + bad) // cases_a_day, Setting()
    table = later_cases(setting, np.repeat([CAP / 2, 2 * CAP], [good, bad]), np.random.default_rng(seed))
    cases = _read(saved(setting.goal, False)[0], table.assign(day=START + days))
    (watched,) = watch_caps(cases, sample_of(cases, cases.fresh))
    return int(np.sum(START + days <= np.datetime64(watched.breach.alarm))) - good if watched.breach else np.inf


def _read(model: Model, table: pd.DataFrame) -> Cases:
    return read_cases(model, table.to_csv(index=False).encode(), None, Layout())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    seeds = range(parser.parse_args().runs)
    use_one_thread()
    print_heading("A true 20% under a 10% cap", "median decided cases to the alarm")
    for name, good, daily in (
        ("From the start", 0, 1),
        ("After a year of 1,095 at 5%", 1095, 3),
        ("Of 10,950", 10_950, 30),
    ):
        print_row(name, f"{np.median([cases_to_alarm(good, daily, seed) for seed in seeds]):.0f}")
    print_heading("24 months of 200 cases, each cap just met", "runs with a false alarm")
    for name, setting in SETTINGS.items():
        print_row(name, np.mean([false_alarm(setting, 200, seed) for seed in seeds]))


if __name__ == "__main__":
    main()
