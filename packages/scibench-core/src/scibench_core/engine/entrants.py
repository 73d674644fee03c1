"""Turns the names after `--agent` into agents, each with its model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from scibench_core.agents import Agent, Replay
from scibench_core.engine.resources import Resources, build
from scibench_core.errors import InputError, Skip
from scibench_core.registry import registry
from scibench_core.tasks import Case, Submission

REFERENCE = "reference"
DEFAULT_AGENT = "direct"


@dataclass(frozen=True)
class Entrant:
    """Whoever answers a trial: an agent, saved work, or with neither, the task's reference."""

    name: str
    agent: Agent | None = None
    saved: Submission | None = None
    model: str | None = None
    model_options: Mapping[str, object] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    max_attempts: int = 1

    @property
    def is_check(self) -> bool:
        return self.agent is None and self.saved is None

    def agent_for(self, case: Case[Any]) -> Agent:
        if self.agent:
            return self.agent
        if submission := self.saved or case.reference:
            return Replay(submission)
        raise Skip("The task has no reference.")


@dataclass(frozen=True)
class Entry:
    """The user's choices that apply to every agent of a command."""

    model: str | None
    model_options: Mapping[str, object]
    agent_options: Mapping[str, object]
    max_attempts: int

    def enter(self, name: str, resources: Resources) -> Entrant:
        """`name` is an agent, or a model for the default agent. A missing key is found here, before any work."""
        if name == REFERENCE:
            return Entrant(name, settings={"agent": REFERENCE})
        names_model = "/" in name or (name in registry().names("model") and name not in registry().names("agent"))
        agent_name, model = (DEFAULT_AGENT, name) if names_model else (name, self.model)
        agent: Agent = build("agent", agent_name, self.agent_options)
        settings = {"agent": agent_name, "max_attempts": self.max_attempts}
        settings |= agent.options.model_dump(mode="json", exclude_defaults=True)
        if not agent.needs_model:
            return Entrant(name, agent, settings=settings, max_attempts=self.max_attempts)
        if model is None:
            raise InputError(f"The agent {name!r} needs a model: add --model PROVIDER/MODEL.")
        options = resources.model(model, self.model_options).options
        settings |= options.model_dump(mode="json", exclude_none=True) | {"model": model}
        return Entrant(name, agent, None, model, self.model_options, settings, self.max_attempts)
