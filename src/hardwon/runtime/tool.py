"""What a tool is made of. Every session pays for the definitions, so they hold nothing that the model cannot use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput
from hardwon.core.model import Json, SessionRef
from hardwon.runtime.runtime import Runtime

# "changes" is for a tool that takes something out of use, even though it can be brought back.
Effect = Literal["reads", "adds", "changes"]

_SCHEMA_KEYS = ("type", "enum", "items", "description", "properties", "required")


class Arguments(BaseModel):
    """An optional argument has an empty default, not None, which would double the size of its schema."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """Some models send null for all that they leave out."""
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True, slots=True)
class Call:
    runtime: Runtime
    asker: SessionRef  # `folder` is always known; `agent` and `id` are empty where the host does not say

    @property
    def actor(self) -> Actor:
        return Actor("agent", self.asker)


@dataclass(frozen=True)
class Tool(Generic[A]):
    description: str
    effect: Effect
    arguments: type[A]
    answer: Callable[[Call, A], str]

    def definition(self, name: str) -> Json:
        hints = {"readOnlyHint": True} if self.effect == "reads" else {"destructiveHint": self.effect == "changes"}
        return {
            "name": name,
            "description": self.description,
            "inputSchema": _bare(self.arguments.model_json_schema()),
            "annotations": hints | {"openWorldHint": False},
        }

    def parse(self, given: Mapping[str, Any]) -> A:
        try:
            return self.arguments.model_validate(dict(given))
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, one['loc']))}: {one['msg']}." for one in error.errors()[:5]]
            raise InvalidInput(
                f"{' '.join(problems)} The arguments are: {', '.join(self.arguments.model_fields)}."
            ) from error


def _bare(schema: Json, definitions: Json | None = None) -> Json:
    """With references written out, since not every host follows them."""
    definitions = definitions or schema.get("$defs", {})
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    kept = {key: schema[key] for key in _SCHEMA_KEYS if key in schema}
    if "items" in kept:
        kept["items"] = _bare(kept["items"], definitions)
    if "properties" in kept:
        kept["properties"] = {name: _bare(part, definitions) for name, part in kept["properties"].items()}
    return kept
