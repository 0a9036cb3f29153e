"""Takes a model's reasoning off the front of its answer."""

from ss.lang.values import from_json, unfenced
from ss.models.base import ChatRequest

# What opens a model's reasoning, and what closes it.
_MARKS = {
    "<think>": "</think>",
    "<thought>": "</thought>",
    "<thinking>": "</thinking>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
_OFTEN_ASKED_FOR = ("<thinking>", "<reasoning>")  # these belong to a free answer whose prompt names them


def without_reasoning(text: str, request: ChatRequest) -> str:
    """The answer alone. It is empty if the reasoning never ends."""
    prompts = [each["content"] for each in request.messages if request.schema is None]
    asked = [mark for mark in _OFTEN_ASKED_FOR if any(mark in each for each in prompts)]
    marks = {opener: closer for opener, closer in _MARKS.items() if opener not in asked}
    answer = text
    while opener := next((each for each in marks if answer.lstrip().startswith(each)), None):
        answer = answer.partition(marks[opener])[2].lstrip()
    if answer != text:
        return answer
    for opener, closer in marks.items():  # the chat template may have opened it
        before, closed, after = text.partition(closer)
        if closed and opener not in before and not _is_mentioned(text, before, after):
            return after.lstrip()
    return text


def _is_mentioned(text: str, before: str, after: str) -> bool:
    """Whether a closing mark is a part of the answer: in JSON, in quotes, or in the middle of a sentence."""
    try:
        from_json(unfenced(text))
    except ValueError:
        return before.endswith(("`", '"', "'", " ")) and not after.startswith(("\n", "{", "["))
    return True
