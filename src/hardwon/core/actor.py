"""Who asks for a change. A frame finds that out, and every action that writes is told."""

from dataclasses import dataclass
from typing import Literal

from hardwon.core.model import SessionRef

NO_SESSION = SessionRef("", "")


@dataclass(frozen=True, slots=True)
class Actor:
    kind: Literal["user", "agent"]
    session: SessionRef = NO_SESSION  # an agent's, as far as its host tells

    @property
    def is_user(self) -> bool:
        return self.kind == "user"


USER = Actor("user")
