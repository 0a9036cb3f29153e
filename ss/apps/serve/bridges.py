"""The language model and the folder's memory, as tools for other MCP clients."""

from dataclasses import replace

from ss.apps.serve.server import Definition
from ss.lang import values
from ss.lang.compiler.schemas import fit_arguments
from ss.lang.diagnostics import Problem
from ss.lang.effects import AskModel, Param, Signature, UseTool
from ss.lang.values import Value
from ss.models.answers.infer import ask
from ss.runtime.session import Session
from ss.stdlib.catalog import BUILTINS
from ss.stdlib.memory.declarations import MODES

_LLM: Definition = {
    "name": "llm",
    "description": "Give a prompt to Strusky's language model, and get its answer as text.",
    "inputSchema": {
        "type": "object",
        "properties": {
            "prompt": {"type": "string"},
            "maxTokens": {"type": "integer", "minimum": 1, "description": "A longer answer is an error."},
            "max_tokens": {"type": "integer", "minimum": 1, "description": "Another spelling of maxTokens."},
            "model": {"type": "string", "description": "The NAME of a [models.NAME] table in config.toml."},
        },
        "required": ["prompt"],
    },
    "annotations": {"readOnlyHint": True},
}
_MEMORY: Definition = {
    "name": "memory",
    "description": BUILTINS["memory"].about,
    "inputSchema": {
        "type": "object",
        "properties": {
            "query": {"type": "string"},
            "mode": {"type": "string", "enum": [*MODES], "default": "fts"},
            "limit": {"type": "integer", "minimum": 1, "default": 10},
            "tags": {"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "string"}]},
        },
        "required": ["query"],
    },
    "annotations": {"readOnlyHint": True},
}
BRIDGES = {"llm": _LLM, "memory": _MEMORY}


async def call_bridge(session: Session, name: str, arguments: dict[str, Value]) -> Value:
    """Carry out a call to the tool `llm` or `memory`."""
    tool = BUILTINS["memory"] if name == "memory" else Signature(name, (Param("prompt"),))
    given = fit_arguments(replace(tool, listed=BRIDGES[name]), arguments)
    if name == "memory":
        return await session.performer.use(UseTool(tool, given))
    most = {values.to_whole(given[key]) for key in ("maxTokens", "max_tokens") if key in given}
    if len(most) > 1 or min(most, default=1) < 1:
        raise Problem("llm needs one limit on tokens, of at least 1.", "Give either maxTokens or max_tokens.")
    model = session.models.inference(values.to_text(given["model"]) if "model" in given else None)
    effect = AskModel(values.to_text(given["prompt"]), max_tokens=min(most, default=None))
    return await ask(model, effect, session.usage.count)
