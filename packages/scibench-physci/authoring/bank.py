"""Every question, in PhySciBench's format."""

from authoring import code_generation, design, extraction, long_context, multimodal, reasoning

_TYPES = {
    "multimodal-qa": multimodal,
    "long-context-qa": long_context,
    "structured-information-extraction": extraction,
    "scientific-reasoning": reasoning,
    "experimental-design": design,
    "code-generation": code_generation,
}


def items():
    return [
        {
            "id": f"{discipline}-{name}",
            "type": kind,
            "category": "long-form-answer" if "rubrics" in question else "atomic-answer",
            "discipline": discipline,
            "protocol": "strict",
            "source": "model-written for scibench",
            **question,
        }
        for discipline in ("physics", "chemistry")
        for kind, module in _TYPES.items()
        for name, question in getattr(module, discipline.upper()).items()
    ]
