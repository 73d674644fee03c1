"""The base of all data that crosses a package or disk boundary."""

import hashlib
import json
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict
from pydantic_core import to_jsonable_python

_MAX_DEPTH = 64


class Frozen(BaseModel):
    """An immutable model that rejects unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def _storable(value: Any, depth: int = 0) -> Any:
    """JSON can spell half a surrogate pair, which UTF-8 cannot hold, and nest deeper than a record can be read."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if not isinstance(value, dict | list | tuple):
        return value
    if depth > _MAX_DEPTH:
        return "(nested too deeply)"
    if isinstance(value, dict):
        return {_storable(key): _storable(item, depth + 1) for key, item in value.items()}
    return [_storable(item, depth + 1) for item in value]


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value, default=to_jsonable_python), parse_constant=lambda _: None)


def relative_name(name: str) -> str:
    """`name`, if it stays inside whichever folder it is joined to."""
    if any(part in ("", ".", "..") for part in name.split("/")) or any(c in name for c in "\\:\0"):
        raise ValueError(f"{name!r} is not a plain relative file name")
    return name


Text = Annotated[str, BeforeValidator(lambda value: _storable(value))]
FileName = Annotated[str, AfterValidator(relative_name)]
JsonObject = Annotated[dict[str, Any], BeforeValidator(lambda value: _as_json(_storable(value)))]
"""A mapping as JSON will give it back: tuples are lists, and NaN and infinity are null."""


def digest(*values: object) -> str:
    """A SHA-256 of JSON-like values, bytes and models, whatever the order of their keys."""
    text = json.dumps(values, sort_keys=True, default=_digestible)
    return hashlib.sha256(text.encode()).hexdigest()


def _digestible(value: object) -> object:
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    return value.model_dump() if isinstance(value, BaseModel) else to_jsonable_python(value)
