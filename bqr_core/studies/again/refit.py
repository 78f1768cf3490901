"""A last fit on all rows, the held-out ones too. It has learnt from more, and nothing is left to test it on."""

from dataclasses import replace

from bqr_core.models.baseline import fingerprints, packed
from bqr_core.models.model import Model
from bqr_core.stats.policies.policy import Standing
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.monitor.handover import model_to_save
from bqr_core.studies.training import Run
from bqr_core.words import counted


def refitted(run: Run, decision: Decision, whole: Run, leaks: tuple[str, ...] = ()) -> Model:
    """The scorer of ``whole``, from ``train(..., on_all_rows=True)``, under the policy that was tested on ``run``."""
    standing: Standing = "uncertified" if decision.policy.standing == "uncertified" else "estimate"
    policy = replace(decision.policy, standing=standing, basis="refit")
    baseline = model_to_save(run, decision).baseline
    assert baseline is not None
    baseline = replace(baseline, trained=packed(fingerprints(run.dataset.features)), tested=b"")
    return replace(whole.model_under(policy, leaks), baseline=baseline)


def refit_account(run: Run) -> str:
    added = f"the {'latest ' * (run.split.kind == 'date')}{counted(len(run.held_out), 'row')} that had been held out"
    return (
        f"The saved model is refitted on all {len(run.dataset):,} rows, with {added}. Every figure and test here is of "
        "the model before that, whose thresholds it keeps. So for it they are an estimate, neither a guarantee nor a "
        "back-test: check it on later cases, with Monitor or bqr check."
    )
