"""An action is one thing that a person or an agent can ask for: a function of the `Runtime`, marked with one of these.

The mark says how fresh a store it needs and who may call it. The runtime then keeps everything up to date.
"""

import functools
from collections.abc import Callable
from typing import Concatenate, Final, ParamSpec, TypeVar

from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput
from hardwon.runtime.freshness import Fresh
from hardwon.runtime.runtime import Runtime

__all__ = ["ANYONE", "USER_ONLY", "Fresh", "reads", "require", "writes"]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Reading = Callable[Concatenate[Runtime, Arguments], Result]
Writing = Callable[Concatenate[Runtime, Actor, Arguments], Result]

USER_ONLY: Final = frozenset({"user"})
# Such an action stores what an agent writes as the agent's, and calls `require` before it changes what is the user's.
ANYONE: Final = frozenset({"user", "agent"})


def reads(fresh: Fresh = Fresh.CAPTURED) -> Callable[[Reading[Arguments, Result]], Reading[Arguments, Result]]:
    def decorate(function: Reading[Arguments, Result]) -> Reading[Arguments, Result]:
        @functools.wraps(function)
        def action(runtime: Runtime, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
            with runtime.acting(fresh):
                return function(runtime, *arguments, **options)

        vars(action)["fresh"] = fresh
        return action

    return decorate


def writes(
    allowed: frozenset[str], fresh: Fresh = Fresh.CAPTURED
) -> Callable[[Writing[Arguments, Result]], Writing[Arguments, Result]]:
    def decorate(function: Writing[Arguments, Result]) -> Writing[Arguments, Result]:
        @functools.wraps(function)
        def action(
            runtime: Runtime, actor: Actor, /, *arguments: Arguments.args, **options: Arguments.kwargs
        ) -> Result:
            require(allowed, actor)
            with runtime.acting(fresh, publishes=True):
                return function(runtime, actor, *arguments, **options)

        vars(action)["fresh"] = fresh
        return action

    return decorate


def require(allowed: frozenset[str], actor: Actor, what: str = "do this") -> None:
    if actor.kind not in allowed:
        raise InvalidInput(f"Only the user may {what}, so nothing was changed. Ask them to run it themselves.")
