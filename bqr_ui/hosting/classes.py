"""Classes, their votes and their bounds. People are known only by their visitor's id, which is never shown."""

import secrets
import threading
import time
from collections import Counter
from dataclasses import dataclass, field

from bqr_core.errors import InputError

MOST_CLASSES = 100
MOST_VOTES = 200  # on one lesson
HOURS = 3  # since the teacher was last on the page
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that looks like another


@dataclass
class Poll:
    """One lesson in one class. ``trying`` means that the teacher's screen has gone on to the experiment."""

    votes: dict[str, str] = field(default_factory=dict)
    trying: bool = False
    revealed: bool = False

    @property
    def full(self) -> bool:
        return len(self.votes) >= MOST_VOTES


@dataclass
class Classroom:
    """With no ``code``, it is one learner who is their own teacher. ``turn`` counts what pupils have to follow."""

    teacher: str
    code: str = ""
    lesson: str = ""
    turn: int = 0
    seen: float = field(default_factory=time.monotonic)
    _polls: dict[str, Poll] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def poll(self, lesson: str) -> Poll:
        return self._polls.setdefault(lesson, Poll())

    def tally(self, lesson: str) -> Counter[str]:
        with self._lock:
            return Counter(self.poll(lesson).votes.values())

    def vote(self, voter: str, lesson: str, option: str) -> None:
        """Only a first vote counts, and only before the answer is out."""
        with self._lock:
            if not ((poll := self.poll(lesson)).revealed or poll.full):
                poll.votes.setdefault(voter, option)

    def turn_to(self, person: str, lesson: str) -> None:
        if person == self.teacher:
            self.seen, changed, self.lesson = time.monotonic(), lesson != self.lesson, lesson
            self.turn += changed

    def reveal(self, person: str, lesson: str) -> None:
        if person == self.teacher:
            self.poll(lesson).revealed = True
            self.turn += 1

    def start_again(self, person: str, lesson: str) -> None:
        if person == self.teacher:
            self._polls[lesson] = Poll()
            self.turn += 1


class Classes:
    def __init__(self) -> None:
        self._open: dict[str, Classroom] = {}
        self._lock = threading.Lock()

    def find(self, code: str) -> Classroom | None:
        return self._open.get(code.upper())

    def open(self, teacher: str, lesson: str) -> Classroom:
        """A teacher has one class, so asking again finds it."""
        with self._lock:
            if own := next((one for one in self._open.values() if one.teacher == teacher), None):
                return own
            if len(self._open) >= MOST_CLASSES:
                raise InputError(f"This server already has {MOST_CLASSES} classes open. Try again when one has ended.")
            while (code := "".join(secrets.choice(_LETTERS) for _ in range(6))) in self._open:
                pass
            return self._open.setdefault(code, Classroom(teacher, code, lesson))

    def end(self, person: str, classroom: Classroom) -> None:
        if person == classroom.teacher:
            with self._lock:
                self._open.pop(classroom.code, None)

    def expire(self) -> None:
        since = time.monotonic() - 3600 * HOURS
        with self._lock:
            self._open = {code: one for code, one in self._open.items() if one.seen > since}
