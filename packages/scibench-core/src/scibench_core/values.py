"""The base of all data that crosses a package or disk boundary."""

import hashlib
import json
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict
from pydantic_core import to_jsonable_python


class Frozen(BaseModel):
    """An immutable model that rejects unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def _encodable(value: Any) -> Any:
    """JSON can spell half a surrogate pair, which UTF-8 cannot store."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {_encodable(key): _encodable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encodable(item) for item in value]
    return value


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value, default=to_jsonable_python), parse_constant=lambda _: None)


def relative_name(name: str) -> str:
    """`name`, if it stays inside whichever folder it is joined to."""
    if any(part in ("", ".", "..") for part in name.split("/")) or any(c in name for c in "\\:\0"):
        raise ValueError(f"{name!r} is not a plain relative file name")
    return name


Text = Annotated[str, BeforeValidator(_encodable)]
FileName = Annotated[str, AfterValidator(relative_name)]
JsonObject = Annotated[dict[str, Any], BeforeValidator(lambda value: _as_json(_encodable(value)))]
"""A mapping as JSON will give it back: tuples are lists, and NaN and infinity are null."""


def digest(*values: object) -> str:
    """A SHA-256 of JSON-like values, bytes and models, whatever the order of their keys."""
    text = json.dumps(values, sort_keys=True, default=_digestible)
    return hashlib.sha256(text.encode()).hexdigest()


def _digestible(value: object) -> object:
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    return value.model_dump() if isinstance(value, BaseModel) else to_jsonable_python(value)
