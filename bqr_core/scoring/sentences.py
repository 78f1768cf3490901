"""A model and its policy in plain words, as someone who has only the model file can know them."""

from bqr_core.models.model import Model
from bqr_core.scoring.answers import policy_of
from bqr_core.stats.policy import Policy
from bqr_core.words import counted, listed, percent, quoted


def decision_names(model: Model) -> tuple[str, str, str]:
    """The user's words for NO, REVIEW and YES within a sentence."""
    return quoted(model.class_names[0]), "review", quoted(model.class_names[1])


def model_in_brief(model: Model) -> str:
    no, _, yes = decision_names(model)
    target = f" for {quoted(model.target)}" if model.target else ""
    columns = counted(len(model.encoder.codes), "column")
    return f"The model is open. It tells {yes} from {no}{target}, by {columns}: {listed(model.encoder.names)}."


def policy_in_brief(model: Model) -> str:
    policy, yes = policy_of(model), quoted(model.class_names[1])
    if model.policy is None:
        return "The model has no policy: each case gets the likelier answer, and only unfamiliar cases go to review."
    if policy.standing == "uncertified":
        return "The cap asked for could not be certified, so the policy sends every case to review."
    goal = policy.goal
    caps = ((goal.max_error, "error"), (goal.max_missed, f"missed {yes}"), (goal.max_false_alarms, "false alarms"))
    aim = " and ".join(f"at most {percent(cap)} {what}" for cap, what in caps if cap)
    aim = aim or {"costs": "the lowest cost", "capacity": "the review capacity"}.get(goal.kind, "no cap")
    return f"Policy ({policy.standing}, for {aim}): {rule(policy, model.class_names)}"


def rule(policy: Policy, names: tuple[str, str]) -> str:
    if policy.standing == "uncertified":
        return ""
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
