"""`strusky FILE --help`: a program's inputs, found with no model and no server."""

import argparse

from ss.apps.cli import options
from ss.host.config import load_config
from ss.lang import opcodes as op
from ss.lang.masking import mask
from ss.lang.syntax import printer


def usage(args: argparse.Namespace) -> str:
    args.decode, args.start_servers = "never", "never"
    loaded, config = options.load(args, args.file), load_config(args.config, args.file)
    words, rows = [f"usage: strusky {args.file}"], []
    for line in loaded.program.lines():
        if isinstance(wanted := line.opcode, op.Input):
            facts = [f"default {printer.value(wanted.default)}"] if wanted.default else []
            facts += [f"set in {config.path}"] if wanted.name in config.inputs else []
            words.append(f"[{wanted.name}=...]" if facts else f"{wanted.name}=...")
            rows.append(f"  {wanted.name} ({wanted.type or 'text'}, {', '.join(facts) or 'required'})")
            rows += [f"      {line.above}"] if line.above else []
    parts = [" ".join(words), "\n".join(["inputs:", *rows]) if rows else "No inputs were found."]
    if loaded.problems:
        parts.append(f"Some lines are unread or wrong, so there may be more inputs. Run: strusky check {args.file}")
    return mask("\n\n".join([*parts, "`strusky run --help` lists the options."]))
