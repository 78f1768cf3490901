"""The lessons' words, from assets/lessons.toml. Teachers edit it, so it is read afresh and checked every time."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

import bqr_ui as ui
from bqr_core.errors import InputError
from bqr_core.studies.lessons.findings import SHAPES, Finding
from bqr_core.words import listed, quoted

FILE = ui.ASSETS / "lessons.toml"

_FACT = re.compile(r"\{([^{}]*)\}")
_ESCAPED = re.compile(r"[\t\b\f\r]")  # what TOML makes of the start of \tau, \beta, \frac and \rho
_BACKSLASH = "Within a text, double each backslash, and put one before each quotation mark"
_SYNTAX = f"There or above, look for a curly or missing quotation mark, bracket or equals sign. {_BACKSLASH}"


@dataclass(frozen=True)
class Lesson:
    """All in Markdown. ``options`` words each outcome, and ``answer`` quotes facts by their names in braces."""

    name: str
    title: str
    introduction: str
    question: str
    options: dict[str, str]
    task: str
    answer: str
    why: str

    def answer_from(self, finding: Finding) -> str:
        return _FACT.sub(lambda fact: finding.facts[fact[1]], self.answer)


def read_lessons() -> dict[str, Lesson]:
    """The lessons by their slugs, in the file's order."""
    try:
        tables = tomllib.loads(FILE.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise _fault(f"it cannot be opened ({error.strerror}). Put it back") from error
    except UnicodeDecodeError as error:
        raise _fault("it is not in UTF-8. Save it again in that encoding") from error
    except tomllib.TOMLDecodeError as error:
        raise _fault(f"{error}. {_SYNTAX}") from error
    if not tables:
        raise _fault("it holds no lesson. Keep at least one")
    _check_names("the file", "lesson", tables, SHAPES, all_needed=False)
    return {slug: _lesson(slug, table) for slug, table in tables.items()}


def _lesson(slug: str, table: Any) -> Lesson:
    where, shape = f"lesson {quoted(slug)}", SHAPES[slug]
    if isinstance(table, dict) and list(table) == ["options"]:
        raise _fault(f"only the options of {where} are left. Delete [{slug}.options] too, or put the lesson back")
    _check_names(where, "key", table, [field.name for field in fields(Lesson)])
    _check_names(where, "option", table["options"], shape.outcomes)
    for key, text in [*table.items(), *table["options"].items()]:
        if key != "options":
            _check_text(f"{quoted(key)} in {where}", text, barred_facts=() if key == "answer" else shape.facts)
    if {"{", "}"} & set(_FACT.sub("", table["answer"])):
        raise _fault(f"the answer of {where} has a brace with no partner. Add the other")
    if len(set(table["options"].values())) < len(shape.outcomes):
        raise _fault(f"two options of {where} read the same. Word them differently")
    _check_names(f"the answer of {where}", "fact", dict.fromkeys(_FACT.findall(table["answer"])), shape.facts, False)
    return Lesson(**table)


def _check_text(where: str, text: Any, barred_facts: Collection[str]) -> None:
    if not (isinstance(text, str) and text.strip()):
        raise _fault(f"{where} is not text. Write some, in quotation marks")
    if _ESCAPED.search(text):
        raise _fault(f"{where} holds a tab, or a backslash that took a letter. {_BACKSLASH}")
    if set(_FACT.findall(text)) & set(barred_facts):
        raise _fault(f'{where} quotes a fact in braces, which only "answer" can. Move it there')


def _check_names(where: str, what: str, table: Any, known: Collection[str], all_needed: bool = True) -> None:
    names = table if isinstance(table, dict) else {}
    if unknown := [name for name in names if name not in known]:
        raise _fault(f"{where} has an unknown {what}, {quoted(unknown[0])}. Use {listed(known, most=12, joiner='or')}")
    if all_needed and (missing := [name for name in known if name not in names]):
        raise _fault(f"{where} lacks the {what} {quoted(missing[0])}. Add it")


def _fault(cause_and_fix: str) -> InputError:
    return InputError(f"The lessons' text, {FILE.name}, needs mending: {cause_and_fix}, and reload this page.")
