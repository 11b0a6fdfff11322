"""What the server remembers of one version of a file, from one request to the next."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

T = TypeVar("T")
# Enough for the pages that a few people go back and forth between.
_MOST_ANSWERS = 64


class Memory:
    def __init__(self, version: tuple[int, ...]) -> None:
        self.version = version
        self._lasting: dict[str, Any] = {}
        self._making: dict[str, Lock] = {}
        self._answers: dict[Hashable, Any] = {}
        self._answering = Lock()

    def lasting(self, name: str, make: Callable[[], T]) -> T:
        """Something costly that is made once, however many ask for it together."""
        with self._making.setdefault(name, Lock()):
            if name not in self._lasting:
                self._lasting[name] = make()
            return self._lasting[name]

    def forget(self, name: str) -> None:
        self._lasting.pop(name, None)

    def answer(self, question: Hashable, make: Callable[[], T]) -> T:
        """The same for the latest questions."""
        known = self._answers.get(question)
        answer = make() if known is None else known
        with self._answering:
            self._answers.pop(question, None)
            self._answers[question] = answer
            if len(self._answers) > _MOST_ANSWERS:
                del self._answers[next(iter(self._answers))]
        return answer
