"""Asks the model several times, and submits a reply whose last line most of the others share."""

from statistics import mode

from pydantic import PositiveInt

from scibench_core import Agent, Component, Context, Conversation, Options, Submission, Task, hookimpl


class MajorityOptions(Options):
    votes: PositiveInt = 5  # becomes --agent-option votes=N


class Majority(Agent):
    options: MajorityOptions

    def solve(self, task: Task, context: Context) -> Submission:
        role = "End your reply with one line that holds only the final answer."
        replies = [Conversation.about(task, context, role).ask() for _ in range(self.options.votes)]
        answers = [reply.strip().rpartition("\n")[2] for reply in replies]
        return Submission(text=replies[answers.index(mode(answers))])


@hookimpl
def scibench_agents() -> list[Component]:
    return [Component("majority", "Takes a vote among several replies", "majority_agent:Majority")]
