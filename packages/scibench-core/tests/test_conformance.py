import dataclasses

import pytest

from scibench_core import Agent, Message, ModelError, Submission
from scibench_core.testing import check_agent, check_task_source


def test_the_toy_plugin_conforms():
    from toy_suite import Sums, Talker

    check_task_source(Sums())
    check_agent(Talker())


def test_a_task_that_shows_its_reference_is_caught():
    from toy_suite import Sums

    class Leaky(Sums):
        def cases(self):
            for case in super().cases():
                task = case.task.model_copy(update={"prompt": "Say " + "forty-two " * 5})
                yield dataclasses.replace(case, task=task, reference=Submission(text="forty-two " * 5))

    with pytest.raises(AssertionError, match="shows its reference"):
        check_task_source(Leaky())


def test_an_agent_that_hides_an_outage_is_caught():
    class Guesser(Agent):
        def solve(self, task, context):
            try:
                text = task.prompt + context.history[0].text if context.history else task.prompt
                return Submission(text=context.model().complete([Message(role="user", text=text)]).text)
            except ModelError:
                return Submission(text="no idea")

    with pytest.raises(AssertionError, match="hides a ModelError"):
        check_agent(Guesser())
