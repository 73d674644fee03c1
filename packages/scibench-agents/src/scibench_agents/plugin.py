from scibench_core import Component, hookimpl


@hookimpl
def scibench_models() -> list[Component]:
    return [Component("openai", "OpenAI, or any compatible server", "scibench_agents.openai_model:OpenAIModel")]


@hookimpl
def scibench_agents() -> list[Component]:
    return [Component("direct", "One model call for each attempt", "scibench_agents.direct:DirectAgent")]
