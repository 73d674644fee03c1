"""What the providers share: one request, adapted to what the model takes, and its failures in core's terms."""

import logging
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar

from scibench_agents.models.failures import RefusalError, as_refusals
from scibench_agents.models.services import Service
from scibench_core import Diagnosis, InputError, Message, Model, ModelOptions, Reply, Tool

_log = logging.getLogger(__name__)
_LISTING_TIMEOUT_S = 10

Schema = Mapping[str, Any] | None


class SdkModel(Model):
    SDK: ClassVar[str]
    SERVICE: ClassVar[Service]
    REPLACEMENTS: ClassVar[Mapping[str, str | None]] = {"temperature": None, "top_p": None}
    """What to send in place of a setting that a reasoning model refuses."""
    SPENT_QUOTA: ClassVar[str] = "insufficient_quota"

    def __init__(self, options: ModelOptions) -> None:
        super().__init__(options)
        self._key, self._url = self._credentials()
        self._settings = options.model_dump(
            include={"temperature", "top_p", "max_tokens", "reasoning_effort"}, exclude_none=True
        )

    @cached_property
    def _client(self) -> Any:
        """Made when it is needed, since an SDK takes a second to import, and a finished run needs none."""
        return self._connect(import_module(self.SDK))

    @abstractmethod
    def _connect(self, sdk: Any) -> Any: ...

    def setup(self) -> None:
        """Only the provider's own server is asked about the key: others guard their lists of models differently."""
        client = self._client
        if not self._url or self._url != self.SERVICE.url:
            return
        try:
            with as_refusals(import_module(self.SDK)):
                client.models.with_raw_response.list(timeout=_LISTING_TIMEOUT_S)
        except RefusalError as refusal:
            if refusal.is_of_a_wrong_key:  # a restricted key may be good for chat and not for this
                raise InputError(f"{self.SERVICE.name} refuses the key for {self.options.model}.") from None

    def _credentials(self) -> tuple[str, str]:
        return self.SERVICE.credentials(self.options)

    @classmethod
    def diagnose(cls) -> Iterable[Diagnosis]:
        return [cls.SERVICE.diagnosis()]

    @abstractmethod
    def _send(self, messages: Sequence[Message], tools: Sequence[Tool], schema: Schema, **settings: Any) -> Reply:
        """One request. It raises the SDK's errors, or `RefusalError`."""

    def complete(self, messages: Sequence[Message], tools: Sequence[Tool] = (), schema: Schema = None) -> Reply:
        while True:
            settings = self._settings
            try:
                with as_refusals(import_module(self.SDK)):
                    return self._send(messages, tools, schema, **settings)
            except RefusalError as refusal:
                if not (refused := [name for name in self.REPLACEMENTS if name in settings and refusal.rejects(name)]):
                    raise refusal.as_error(self.options.model, self._key, self.SPENT_QUOTA) from None
                self._replace(refused)

    def _replace(self, refused: Sequence[str]) -> None:
        settings = dict(self._settings)
        for name in settings.keys() & refused:
            value = settings.pop(name)
            if replacement := self.REPLACEMENTS[name]:
                settings[replacement] = value
            else:
                _log.warning("%s does not take %s, so its own default applies.", self.options.model, name)
        self._settings = settings
