"""Dump or compare the contracts of tools: their names, parameters, types, `required` and `enum`."""

import argparse
import json
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import anyio

from ss.apps.cli import DONE, FAILED, options
from ss.apps.cli.check import report_unchecked
from ss.lang.compiler.skill_tools import offered_tools
from ss.lang.diagnostics import Diagnostic, Problem, Refused, Span, counted
from ss.lang.masking import mask
from ss.mcp.client.sources import servers_in
from ss.mcp.contracts.dumps import Skills, dump, read_json, skills_in
from ss.mcp.contracts.gate import Finding, judge
from ss.mcp.contracts.ledger import Ledger, markdown, read_ledger
from ss.runtime.entry import list_servers, pin_anew

_OPERANDS = {"dump": ["SOURCE"], "diff": ["LEFT", "RIGHT"], "ledger": ["LEDGER"], "accept": ["FILE"]}
_EPILOG = """actions:
  dump SOURCE      print a source's contracts as JSON
  diff LEFT RIGHT  compare two sources: exit 1 on a divergence, 2 on input that cannot be read
  ledger LEDGER    print a ledger of verdicts as Markdown
  accept FILE      pin the MCP tools that a program calls, as they are now

A source is a .ss file, a JSON file of tools, uvx://PKG, npx://PKG, a URL, or mcp_servers.json[#NAME]."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _EPILOG, argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("action", choices=_OPERANDS)
    add("operands", nargs="*", default=[], metavar="SOURCE")
    add("--json", action="store_true", help="diff: print the divergences as JSON")
    add("--verdicts", type=Path, metavar="LEDGER", help="diff: the TOML file of verdicts on known divergences")
    add("--exclude", action="append", default=[], metavar="SKILL", help="diff: leave this skill out")
    options.add_loading(parser)


def execute(args: argparse.Namespace) -> int:
    usage = f"Write it as: strusky contracts {args.action} {' '.join(wanted := _OPERANDS[args.action])}"
    try:
        if len(args.operands) != len(wanted):
            given = len(args.operands)
            raise Problem(f"`{args.action}` takes {counted(len(wanted), 'argument')}, but is given {given}.", usage)
        if args.action != "diff" and (args.verdicts or args.exclude or (args.json and args.action != "dump")):
            raise Problem("--json, --verdicts and --exclude go with `diff`.", usage)
        if args.action == "diff":
            return _diff(args, *args.operands)
        if args.action == "dump":
            print(dump(_read(args, args.operands[0])))
        elif args.action == "ledger":
            print(markdown(read_ledger(Path(args.operands[0]))[0]))
        else:
            _accept(args, Path(args.operands[0]))
    except Problem as problem:  # exit 1 must mean a divergence and nothing else
        raise Refused(problem.diagnostics) from None
    return DONE


def _read(args: argparse.Namespace, source: str) -> Skills:
    def listed(address: str, names: list[str]) -> dict[str, list[dict[str, Any]]]:
        return anyio.run(list_servers, address, names, options.settings(args), options.console())

    if "://" in source:
        return skills_in(listed(source, ["server"])["server"], _shown(source))
    if source.lower().endswith(".ss"):
        report_unchecked(loaded := options.load(args, Path(source)))
        return skills_in(offered_tools(loaded.runnable().main), source)
    file, mark, name = source.rpartition("#")
    if mark and not Path(source).exists():
        return skills_in(listed(file, [name])[name], source)
    if not (names := _server_names(Path(source))):
        return skills_in(read_json(Path(source)), source)
    lists = listed(source, names)
    return skills_in(lists[names[0]] if len(names) == 1 else lists, source)


def _server_names(path: Path) -> list[str]:
    """The servers in an mcp_servers.json, and none for any other file."""
    try:
        servers = servers_in(path)
    except Problem:  # reading it as a list of tools says what is wrong
        return []
    starts = {"command", "url", "serverUrl", "httpUrl"}
    return list(servers) if any(isinstance(each, dict) and starts & set(each) for each in servers.values()) else []


def _shown(source: str) -> str:
    """A source without the login and query of its address. Those may hold a key, and reports end up in CI logs."""
    return mask(re.sub(r"(?<=://)[^/@]*:[^/@]*@|\?.*", "", source)) if "://" in source else source


def _diff(args: argparse.Namespace, left: str, right: str) -> int:
    ledger, places = read_ledger(args.verdicts) if args.verdicts else (Ledger(version=1), [])
    excluded = dict.fromkeys(args.exclude, "by --exclude") | {each.skill: each.reason for each in ledger.exclude}
    sides = _read(args, left), _read(args, right)
    result = judge(*sides, ledger, excluded)
    if args.json:
        print(json.dumps([asdict(each.divergence) for each in result.findings], indent=1, ensure_ascii=False))
    words = sys.stderr if args.json else sys.stdout
    for finding in result.findings:
        found = finding.divergence
        status = _status(finding) if args.verdicts else ""
        print(f"{found.place}: {found.describe(f'in {_shown(left)}', f'in {_shown(right)}')}{status}", file=words)
    for skill, reason in excluded.items():
        print(f"Excluded: {skill} ({reason})", file=words)
    for index, (verdict, place) in enumerate(zip(ledger.verdict, places, strict=True)):
        about = " ".join(filter(None, [verdict.skill, verdict.tool, verdict.kind, verdict.param]))
        if index in result.stale:
            _warn(f"The {verdict.verdict} verdict on {about} is stale: it matches nothing.", "Remove it.", place)
        elif verdict.verdict == "OPEN" and any(finding.verdict is verdict for finding in result.findings):
            _warn(f"{about} is still OPEN: {verdict.reason}", "Settle it as FIXED, KEEP or UPSTREAM.", place)
    failing = sum(finding.fails for finding in result.findings)
    summary = f"{counted(len(result.findings), 'divergence')} in {counted(result.compared, 'tool')} compared"
    print(summary + (f"; {failing} failing." if args.verdicts else "."), file=words)
    return FAILED if failing else DONE


def _status(finding: Finding) -> str:
    if finding.verdict is None:
        return "\n  FAILS: it has no verdict. Fix it, or add a [[verdict]] to the ledger."
    label = "FAILS: it was FIXED, and is back. The ledger says" if finding.fails else finding.verdict.verdict
    return f"\n  {label}: {finding.verdict.reason}"


def _warn(title: str, hint: str, place: Span) -> None:
    print(Diagnostic(title, hint, place, severity="warning"), file=sys.stderr)


def _accept(args: argparse.Namespace, file: Path) -> None:
    if args.decode == "never":
        raise Problem("--decode never writes nothing, so nothing can be accepted.", "Leave that option out.")
    loaded, said = anyio.run(pin_anew, file, options.settings(args), options.console())
    for line in said or ([] if loaded.problems else ["Nothing has changed."]):
        print(line)
    loaded.runnable()  # what is still wrong with the program is better heard now
