"""Where each provider's key and address come from."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from scibench_core import Diagnosis, InputError, ModelOptions

NO_KEY = "no-key-was-set"


@dataclass(frozen=True)
class Service:
    name: str
    url: str
    variables: tuple[tuple[str, str], ...]
    """Pairs of a key's variable and its server's. One pair is used whole, so that no key goes to another's server."""

    def credentials(self, options: ModelOptions) -> tuple[str, str]:
        """The key and the base URL. A server of one's own may need no key."""
        if not options.model:
            raise InputError(f"Name the model too: {self.name}/MODEL.")
        key, url = self._from_environment()
        key = (options.api_key.get_secret_value() if options.api_key else key).strip()
        url = (options.base_url or url).strip()
        if not (key or url):
            raise InputError(f"{options.model} has no key: {self._advice}.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"The key for {self.name} holds a character that no key has. Copy it again.")
        if url and not is_web_address(url):
            raise InputError(f"The base URL for {self.name} must look like http://HOST:PORT/PATH or https://HOST/PATH.")
        return key or NO_KEY, url or self.url

    def diagnosis(self) -> Diagnosis:
        found = [name for pair in self.variables for name in pair if os.environ.get(name)]
        detail = f"found {', '.join(found)}" if found else self._advice
        return Diagnosis(subject=f"model {self.name}", ready=bool(found), detail=detail)

    def _from_environment(self) -> tuple[str, str]:
        pairs = [(os.environ.get(key, ""), os.environ.get(url, "")) for key, url in self.variables]
        return next(filter(any, pairs), ("", ""))

    @property
    def _advice(self) -> str:
        key, url = self.variables[0]
        return f"set {key}, in the environment or in .env, or {url} for a server of your own"


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False
