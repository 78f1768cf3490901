"""Other people's words in Markdown, which Streamlit renders in nearly every label."""

import re
from collections.abc import Iterable

# What neither Markdown nor Streamlit's additions to it (links, icons, maths, arrows) would act on.
_HARMLESS = re.compile(
    r"""(?! \d+[.)](?:\ |$) | = | \+(?!\d) )   # not the start of a list or a rule
    (?: [A-Za-z0-9] | [^\x00-\x7f] | [ '"()%?/+=]
      | (?<=[^\W_]) [_-] (?=[^\W_])             # inside a word
      | (?<![<-]) - (?=\d) | (?<=\d) [.,] (?=\d)  # in a number
      | (?<=\d) : (?=[0-5]\d(?!\d))              # in a time
      | [,.;:&] (?=\ |$)
    )+""",
    re.VERBOSE,
)


def literal(text: object) -> str:
    """Markdown that shows ``text`` as it is: unchanged where that is safe, and otherwise in a code span."""
    line = " ".join(str(text).split())
    if not line or _HARMLESS.fullmatch(line):
        return line
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    # Streamlit rewrites this prefix even inside code; a word joiner, which has no width, hides it.
    line = line.replace(":material/", ":\u2060material/")
    return f"{fence} {line} {fence}"


def sentence(text: object) -> str:
    """A whole message that may quote the user's words. Only the words that need it become code."""
    return " ".join(_word(word, first=not place) for place, word in enumerate(str(text).split()))


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {sentence(line)}" for line in lines)


def _word(word: str, first: bool) -> str:
    if word in ("=", "+") and not first:  # these mean something only at the start of a line
        return word
    opening, core, closing = re.fullmatch(r"""([("'“‘]*)(.*?)([)"'”’,.;:?]*)""", word).groups()  # type: ignore[union-attr]
    starts_list = first and core.isdigit() and not opening and closing in (".", ")")
    return literal(word) if starts_list else opening + literal(core) + closing
