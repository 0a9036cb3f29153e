"""Everything that a program can do, and which parts of it depend on a model's answer."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import assert_never
from urllib.parse import urlsplit

from ss.host.config import Config, ModelConfig, secrets_of
from ss.host.config.sites import variables_of
from ss.lang import opcodes as op
from ss.lang.access import EXTERNAL
from ss.lang.analysis.english import occasion
from ss.lang.analysis.flow import arguments, dependences
from ss.lang.compiler.agent_skills import is_agent_skill
from ss.lang.compiler.program import is_server
from ss.lang.diagnostics import Diagnostic, Span, harmless
from ss.lang.effects import Signature
from ss.lang.masking import mask, masked
from ss.lang.syntax import printer
from ss.runtime.inspection import check
from ss.runtime.loading.loader import Loaded
from ss.runtime.trust.mail_uses import mail_uses

SECTIONS = {
    "triggers": "Starts by itself (under `strusky watch`)",
    "infers": "Asks the model",
    "models": "Models",
    "inputs": "Inputs that the config fills in",
    "depends": "Depends on an answer",
    "reads": "Reads",
    "writes": "Writes",
    "network": "Uses the network",
    "mail": "Sends or fetches mail",
    "memory_reads": "Reads memory",
    "memory_writes": "Changes memory",
    "questions": "Asks the person",
    "commands": "Commands (outside the infer promise: a command may use a model of its own)",
    "servers": "Servers (outside the infer promise: a server may use a model of its own)",
    "calls": "Calls to servers and outside tools",
    "loose": "Loose lines, as the model read them",
    "undecoded": "Undecoded lines, which may do anything",
}
_USES = {
    "branch": "which way `{}` goes",
    "loop": "the turns of `{}`",
    "path": "the path ({})",
    "argument": "an argument ({})",
    "prompt": "what `{}` is asked",
    "output": "the output {}",
    "action": "whether {} runs",
}


@dataclass(frozen=True, slots=True)
class Finding:
    """One item in a section of the audit."""

    span: Span
    detail: str
    kind: str = ""  # for a dependence: its use, and the infer that reaches it
    origin: Span | None = None


@dataclass(frozen=True, slots=True)
class Audit:
    """The findings, by section."""

    sections: dict[str, list[Finding]]
    problems: list[Diagnostic]  # with any of these, the audit is incomplete


def audit(loaded: Loaded, config: Config) -> Audit:
    """List what each statement of the program and its imports can do, and what depends on an infer."""
    sections: dict[str, list[Finding]] = {name: [] for name in SECTIONS}
    models, hide = dict[str, Span](), secrets_of(config).hide  # each model with the first line that uses it
    for source in loaded.sources:
        tools = source.module.tools(loaded.program.builtins)
        for entry in source.entries:
            for opcode in entry.opcodes:
                for section, detail in (*_of_statement(opcode, config), *_of_calls(opcode, tools)):
                    sections[section].append(Finding(entry.span, hide(detail)))
                for model in _models(opcode, config):
                    models.setdefault(f"infer asks {model}", entry.span)
            if entry.loose:
                models.setdefault(f"a new loose line goes to {_described(config.decoder)}", entry.span)
            if entry.loose and not entry.opcodes:
                sections["undecoded"].append(Finding(entry.span, entry.span.source))
            if entry.loose and entry.opcodes:
                sections["loose"].append(Finding(entry.span, "; ".join(map(printer.line, entry.opcodes))))
    sections["models"] = [Finding(span, hide(detail)) for detail, span in models.items()]
    if calls := sections["network"]:  # any of them may reach any site, so the first one stands for all
        calls += [Finding(calls[0].span, each) for each in _sites(config)]
    for protocol, span in mail_uses(loaded.program).items():
        if server := getattr(config.mail, protocol):
            sections["mail"].append(Finding(span, f"as {config.mail.address}, through {server}, from {config.path}"))
    for each in dependences(loaded.program):
        sections["depends"].append(Finding(each.span, _USES[each.use].format(each.what), each.use, each.origin))
    return Audit(sections, [*map(masked, loaded.problems)])


def _sites(config: Config) -> Iterator[str]:
    for origin, headers in config.sites.items():
        variables = f" (with your {', '.join(names)})" if (names := variables_of(headers)) else ""
        yield f"a request to {origin} gets the headers {', '.join(headers)}{variables}, from {config.path}"


def _models(opcode: op.Opcode, config: Config) -> Iterator[str]:
    for node in (node for node in op.walk(opcode) if isinstance(node, op.Inferring)):
        if isinstance(node.model, op.Constant) and node.model.value is not None:
            yield from (_described(model) for name, model in config.models.items() if name == node.model.value)
        else:
            yield from map(_described, [config.inference, *(config.models.values() if node.model else ())])


def _described(model: ModelConfig) -> str:
    return f"{model.model}, " + (f"at {urlsplit(model.base_url).netloc}" if model.base_url else "on this computer")


def _of_statement(opcode: op.Opcode, config: Config) -> Iterator[tuple[str, str]]:
    """What a statement does by itself, as pairs of section and detail."""
    match opcode:
        case op.Input():
            if opcode.name in config.inputs:
                given = (
                    f"${opcode.name} = {json.dumps(config.inputs[opcode.name], ensure_ascii=False)}, from {config.path}"
                )
                yield "inputs", given
                if opcode.type == "file":
                    yield "reads", f"input {given}"
            elif opcode.type == "file":
                yield "reads", printer.line(opcode)
        case op.Output():
            yield "writes", printer.line(opcode) + ("" if opcode.file else " (standard output)")
        case op.Trigger():
            yield "triggers", occasion(opcode)
        case op.Import():
            if is_server(opcode.source):
                yield "servers", printer.line(opcode)
            elif is_agent_skill(opcode.source):
                yield "reads", printer.line(opcode)
        case op.Assign() | op.Call() | op.Infer() | op.Return():
            pass  # only their calls act
        case op.Conditional() | op.ForEach() | op.Keyword() | op.OnError() | op.Def():
            pass
        case _:
            assert_never(opcode)


def _of_calls(opcode: op.Opcode, tools: Mapping[str, Signature]) -> Iterator[tuple[str, str]]:
    for node in op.walk(opcode):
        if isinstance(node, (op.Infer, op.InferExpr)):
            yield "infers", printer.whole(node)
        elif isinstance(node, (op.Call, op.CallExpr)):
            tool = tools.get(node.tool)
            if section := (tool.access if tool else EXTERNAL).audit:
                paths = {param.name for param in tool.params if param.kind == "path"} if tool else set()
                template = tool.access.template if tool else ""
                shown = [printer.value(each) for name, each in arguments(node, tool) if name in paths - {template}]
                yield section, " ".join([f"%{node.tool}", *shown]) if shown else printer.whole(node)
                if tool and (source := dict(arguments(node, tool)).get(tool.access.source or template)):
                    yield "reads", f"%{node.tool} {printer.value(source)}"
                for attached in _attachments(dict(arguments(node, tool)), tool) if tool else ():
                    yield "reads", f"%{node.tool} attaches {attached}"


def _attachments(given: Mapping[str, op.Expr], tool: Signature) -> Iterator[str]:
    """The files that go into a mail which a call sends, or writes as a draft."""
    path = given.get(tool.access.through)
    is_draft = path is not None and printer.value(path).rstrip('"').lower().endswith(".eml")
    if tool.access.sends and "attachments" in given:
        yield printer.value(given["attachments"])
    match given.get(tool.access.content) if is_draft else tool.access.sends and given.get("mail"):
        case op.RecordOf(fields=fields):
            yield from (printer.value(each) for key, each in fields if _may_attach(key))
        case op.Register() | op.CallExpr() | op.InferExpr() as mail:
            yield f"any files that {printer.value(mail)} names"


def _may_attach(field: op.Expr) -> bool:
    return not isinstance(field, op.Constant) or "attachment" in str(field.value).lower()


def as_text(report: Audit) -> str:
    lines = []
    for name, heading in SECTIONS.items():
        lines.append(f"{heading}:" if report.sections[name] else f"{heading.partition(' (')[0]}: none")
        for each in report.sections[name]:
            detail = f"{each.span.source}\n      read as: {each.detail}" if name == "loose" else each.detail
            lines.append(
                f"  {each.span}: {mask(detail)}" + (f", from the infer at {each.origin}" if each.origin else "")
            )
    if report.problems:
        lines.append("\nThis audit is incomplete: the program has errors, so it may do more than is listed.")
    return harmless("\n".join(lines))


def as_json(report: Audit) -> dict[str, object]:
    def row(each: Finding) -> dict[str, object]:
        place = {"file": each.span.file, "line": each.span.line, "source": mask(each.span.source)}
        cause = {"kind": each.kind, "origin": str(each.origin)} if each.origin else {}
        return {**place, "detail": mask(each.detail), **cause}

    sections = {name: [*map(row, findings)] for name, findings in report.sections.items()}
    return {"complete": not report.problems, **sections, "errors": [*map(check.as_json, report.problems)]}
