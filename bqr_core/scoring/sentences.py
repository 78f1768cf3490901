"""A model and its policy in plain words, as someone who has only the model file can know them."""

from bqr_core.data.cell_text import cell_text
from bqr_core.models.model import Model
from bqr_core.records import MODELS
from bqr_core.scoring.answers import policy_of
from bqr_core.stats.policies.policy import Goal, Policy
from bqr_core.words import counted, listed, money, percent, quoted


def decision_names(model: Model) -> tuple[str, str, str]:
    """The user's words for NO, REVIEW and YES within a sentence."""
    return quoted(model.class_names[0]), "review", quoted(model.class_names[1])


_BASES = {
    "refit": ("The model was refitted on all rows after its thresholds were tested, so they are not guaranteed.",),
    "later cases": ("The thresholds were set again on later cases, with no retraining.",),
}


def model_in_brief(model: Model) -> str:
    no, _, yes = decision_names(model)
    target = f" for {quoted(model.target)}" if model.target else ""
    columns = counted(len(model.encoder.codes), "column")
    kind = "" if model.scorer.name == "bqr" else f" ({MODELS[model.scorer.name]})"
    return f"The model{kind} is open. It tells {yes} from {no}{target}, by {columns}: {listed(model.encoder.names)}."


def policy_in_brief(model: Model) -> str:
    policy = policy_of(model)
    if model.policy is None:
        return "The model has no policy: each case gets the likelier answer, and only unfamiliar cases go to review."
    if policy.standing == "uncertified":
        return "The cap asked for could not be certified, so the policy sends every case to review."
    column = model.amount.column.name if model.amount else ""
    aim = aims(policy.goal, model.class_names, column)
    aim = aim or {"costs": "the lowest cost", "capacity": "the review capacity"}.get(policy.goal.kind, "no cap")
    brief = f"Policy ({policy.standing}, for {aim}): {rule(policy, model.class_names, column)}"
    return " ".join([brief, *untested_groups(policy), *_BASES.get(policy.basis, ())])


def aims(goal: Goal, names: tuple[str, str], amount: str = "") -> str:
    """The caps, if there are any."""
    what = {
        "max_error": "error",
        "max_missed": f"missed {quoted(names[1])} cases",
        "max_missed_amount": f"of the {quoted(amount)} of {quoted(names[1])} cases missed",
        "max_false_alarms": "false alarms",
    }
    caps = " and ".join(f"{percent(cap)} {what[name]}" for name, cap in goal.caps.items())
    return f"at most {caps}{' in each group' * goal.in_each_group}" if caps else ""


def untested_groups(policy: Policy) -> tuple[str, ...]:
    if not policy.untested:
        return ()
    return (f"Nothing is promised for {listed(policy.untested, most=12)}: too few held-out cases to test the cap.",)


def rule(policy: Policy, names: tuple[str, str], amount: str = "") -> str:
    """``amount`` names the column with the amount at stake, if there is one."""
    if policy.standing == "uncertified":
        return ""
    words = _cost_rule(policy, names, amount) if policy.goal.costs_vary else _threshold_rule(policy, names)
    if policy.ceiling is not None:
        large = f"{quoted(amount)} is above {cell_text(policy.ceiling)}"
        words += f" Where {large}, a person also reviews what would be answered {quoted(names[0])}."
    return words + f" A blank or negative {quoted(amount)} goes to review." * bool(amount)


def _cost_rule(policy: Policy, names: tuple[str, str], amount: str) -> str:
    bar = policy.review_above
    dear = "" if bar is None else f"those where that cost is over {money(bar)}, and "
    return (
        f"Answer {listed(names, joiner='or')}, whichever is expected to cost less at the case's own {quoted(amount)}. "
        f"A person reviews {dear}any unfamiliar case."
    )


def _threshold_rule(policy: Policy, names: tuple[str, str]) -> str:
    no, yes = map(quoted, names)
    if policy.no_below == policy.yes_above:
        return (
            f"Answer {yes} when its probability is above {percent(policy.yes_above)}, and {no} otherwise. "
            f"A person reviews any unfamiliar case."
        )
    low = f"Answer {no} when the probability of {yes} is below {percent(policy.no_below)}"
    high = f"{yes} when it is above {percent(policy.yes_above)}" if policy.yes_above < 1 else f"never {yes}"
    if not policy.no_below:
        low = f"Whatever the probability of {yes}, never answer {no}"
        high = f"answer {high}" if policy.yes_above < 1 else high
    return f"{low}, and {high}. A person reviews the rest, and any unfamiliar case."


def leak_warning(columns: tuple[str, ...]) -> tuple[str, ...]:
    """A leak passes every test on held-out rows, since they leak too."""
    if not columns:
        return ()
    return (
        f"Possible leak in {listed(columns)}. These figures only hold if such values are known when a new case "
        "arrives. If not, train again without them (on the Data page, or with --drop).",
    )
