"""What every language model offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from hardwon.core.config import Config
from hardwon.core.errors import ProviderError


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    tokens: int | None  # question and answer together, as the service counted them; None if it did not say
    fault: str = ""  # why the text is of no use, though it was paid for


class Model(ABC):
    """Opening one makes no request and starts no program."""

    address: str  # where the text goes, in words for the user
    _usual_bytes: ClassVar[int] = 100_000
    _framing_tokens: ClassVar[int] = 200  # what is added around the messages

    def __init__(self, config: Config) -> None:
        if not (config.llm_answer_tokens and config.llm_timeout_seconds):
            raise ProviderError("llm_answer_tokens and llm_timeout_seconds must be at least 1.")
        self._limit = config.llm_answer_tokens
        self.most_bytes = config.llm_request_bytes or self._usual_bytes  # of instructions and material together

    def most_tokens(self, *texts: str) -> int:
        """The most that a call can cost. A token is at least a byte, whatever the tokenizer and the language."""
        return sum(len(text.encode()) for text in texts) + self._framing_tokens + self._limit

    @abstractmethod
    def ask(self, instructions: str, material: str) -> Answer:
        """One try. `http.Refused`, with its `wait`, and `http.Unreachable` cost nothing. Other failures may have."""

    def close(self) -> None:  # noqa: B027
        """Only a service keeps anything open."""
