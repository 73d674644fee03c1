"""The plainest agent: it asks the model, and submits the reply."""

from scibench_core import Agent, Context, Message, Submission, Task


def conversation(task: Task, context: Context) -> list[Message]:
    """The task, then each earlier answer and what was said of it."""
    messages = [Message(role="user", text=task.prompt, attachments=task.attachments)]
    for earlier in context.history:
        messages.append(Message(role="assistant", text=earlier.submission.text or "(no answer)"))
        messages.append(Message(role="user", text=earlier.text or "That answer did not pass. Try again."))
    return messages


class DirectAgent(Agent):
    def solve(self, task: Task, context: Context) -> Submission:
        return Submission(text=context.model().complete(conversation(task, context)).text)
