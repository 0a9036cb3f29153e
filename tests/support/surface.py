"""Describes the exports, commands and tools of whichever `ss` is imported, so that a release can describe itself.

Each part `offers` things that a caller may rely on, and `needs` things that a caller must give.
"""

import argparse
import inspect
import json
from importlib import import_module

import ss


def part(offers=(), needs=()):
    return {"offers": list(offers), "needs": list(needs)}


def function_part(function):
    offers, needs = ["async" if inspect.iscoroutinefunction(function) else "not async"], []
    given = (each for each in inspect.signature(function).parameters.values() if each.name != "self")
    for place, each in enumerate(given, 1):
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            offers.append(f"{each.name} at {place}")
        if each.kind in (each.KEYWORD_ONLY, each.POSITIONAL_OR_KEYWORD):
            offers.append(f"{each.name}=")
        if each.default is not each.empty:
            offers.append(f"{each.name}={each.default!r}")
        elif each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            needs.append(each.name)
    return part(offers, needs)


def export_parts():
    yield "ss", part([*ss.__all__, *({"__version__"} & {*vars(ss)})])
    for name in ss.__all__:
        export = getattr(ss, name)
        if not inspect.isclass(export):
            yield f"ss.{name}", function_part(export)
            continue
        ours = [each for each in export.__mro__ if each.__module__.startswith("ss.")]
        members = sorted({key for each in ours for key in (*vars(each), *inspect.get_annotations(each))})
        public = [key for key in members if not key.startswith("_")]
        bases = [f"is {each.__name__}" for each in export.__mro__ if each.__name__ in (*ss.__all__, "Exception")]
        is_protocol = getattr(export, "_is_protocol", False)  # the caller writes its members
        yield f"ss.{name}", part([*public, *bases], public if is_protocol else ())
        if "__init__" in members and not is_protocol and export is not ss.Program:  # only `load` makes a Program
            yield f"ss.{name}()", function_part(export.__init__)
        for key in public:
            if inspect.isfunction(method := getattr(export, key, None)):
                found = function_part(method)
                yield f"ss.{name}.{key}", part(found["offers"], found["offers"]) if is_protocol else found


def command_parts(cli):
    for name in cli.COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        import_module(f"{cli.__name__}.{name}").configure(parser)
        offers, needs, place = [], [], 0
        for action in parser._actions:
            place += not action.option_strings
            for word in action.option_strings or [f"operand {place}"]:
                offers.append(f"{word} VALUE" if action.option_strings and action.nargs != 0 else word)
                offers += [f"{word} {choice}" for choice in action.choices or ()]
                if action.nargs in ("*", "+") or isinstance(action, argparse._AppendAction):
                    offers.append(f"{word} ...")
                if action.required and action.nargs not in ("*", "?"):
                    needs.append(word)
        yield f"strusky {name}", part(offers, needs)


def tool_parts(listing):
    for tool in listing:
        given = tool["parameters"]
        offers = [f"{each['name']} at {place}" for place, each in enumerate(given, 1)]
        needs = [each["name"] for each in given if each["required"]]
        yield f"%{tool['name']}", part([*offers, f"reach {tool['reach']}"], needs)


def surface(cli, tools):
    """`cli` is the package of the commands, and `tools` is what `strusky tools --json` prints."""
    return dict([*export_parts(), *command_parts(cli), *tool_parts(json.loads(tools))])


def breaks(old, new):
    found = [f"{name} is gone" for name in old if name not in new]
    for name in (name for name in old if name in new):
        found += [f"{name} lost {each}" for each in old[name]["offers"] if each not in new[name]["offers"]]
        found += [f"{name} now needs {each}" for each in new[name]["needs"] if each not in old[name]["needs"]]
    return found
