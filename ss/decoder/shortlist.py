"""Of perhaps hundreds of tools, the few that are worth showing to the model for one line."""

from functools import cache

from ss.decoder.calls import is_standard, name_words
from ss.decoder.candidates import LooseLine
from ss.decoder.examples import examples, form_of
from ss.decoder.pieces import JOINING
from ss.decoder.scope import Scope
from ss.effects import Signature

_STEM = 5


@cache
def _taught() -> tuple[str, ...]:
    return tuple(dict.fromkeys(form_of(example.code, example.tools) for example in examples()[1]))


def everyday_tools(scope: Scope) -> list[Signature]:
    """The standard tools that the examples teach. They are always on offer, whatever words the line uses."""
    return [tool for name in _taught() if (tool := scope.tools.get(name)) and is_standard(tool)]


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM] for word in name_words(text) if word not in JOINING}


def likely_tools(line: LooseLine, most: int) -> list[Signature]:
    """Those named with a `%`, or else those whose name or description shares the most words with the line."""
    if line.tools:
        return [line.scope.tools[name] for name in dict.fromkeys(name for _, name in line.tools)]
    said = _stems(
        " ".join(piece.text for piece in line.pieces if piece.kind == "word" or piece.text in line.scope.tools)
    )

    words, taught = set(name_words(" ".join(word for _, word in line.words))), everyday_tools(line.scope)

    own = [set(name_words(tool.name)) for tool in line.scope.tools.values() if not is_standard(tool)]
    words -= {word for name in own if len(name) > 1 and name <= words for word in name}  # `get weather` is not %get

    def likeness(tool: Signature) -> float:
        name = _stems(tool.name.rpartition(".")[2]) or {tool.name}
        if is_standard(tool):  # their names are everyday words, so half a name or a description says nothing
            return float(set(name_words(tool.name)) <= words and tool not in taught)
        described = len(said & _stems(f"{tool.name} {tool.about}") - name)
        return len(said & name) ** 2 / len(name) + min(described, 3) / 8

    scored = sorted(((likeness(tool), tool) for tool in line.scope.tools.values()), key=lambda each: -each[0])
    return [tool for score, tool in scored[:most] if score >= max(0.25, scored[0][0] / 3)]
