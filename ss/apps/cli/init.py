"""Write a config.toml and a first program in this folder. Files that exist are left as they are."""

import argparse
import os
import sys
from pathlib import Path

from ss.apps.cli import ollama
from ss.host.config import VERSION, parse_config
from ss.host.console import Console
from ss.host.disk import file_problem
from ss.lang.diagnostics import Diagnostic, Refused
from ss.runtime.entry import agree_to_config

# name: (what it is, model, base_url, api_key)
_PROVIDERS = {
    "embedded": ("a small model that runs here, with no account", "embedded", "", ""),
    "openai": ("OpenAI, with your key", "gpt-4o", "https://api.openai.com/v1", "${OPENAI_API_KEY}"),
    "ollama": ("Ollama on this computer", "llama3.2", "http://localhost:11434/v1", ""),
    "llama.cpp": ("a llama-server on this computer", "default", "http://localhost:8080/v1", ""),
}

_STARTER = """\
# Run it with: strusky hello.ss
# Or choose the topic: strusky hello.ss topic="honey bees"
input $topic as text = "lighthouses"

$fact = infer "Tell me one surprising fact about $topic, in one sentence."
%print $fact
%write "fact.txt" $fact
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--provider", choices=list(_PROVIDERS), help="where the model runs (default: embedded)")
    parser.add_argument("--model", metavar="NAME", help="the model's name, if not the provider's usual one")
    parser.add_argument("--base-url", metavar="URL", help="the server's address, if not the usual one")
    parser.add_argument("--key-variable", metavar="NAME", help="the environment variable that holds the key")


def execute(args: argparse.Namespace) -> int:
    config = Path("config.toml")
    if os.path.lexists(config):
        print(f"Kept {config}, which exists. To start again, delete it first.")
    else:
        _create(config, _config_text(args), 0o600)
        agree_to_config(config, Console())
    if os.path.lexists(program := Path("hello.ss")):
        print(f"Kept {program}, which exists.")
    else:
        _create(program, _STARTER, 0o666)
    print("Next: `strusky doctor` tries the set-up, and `strusky hello.ss` runs the program.")
    return 0


def _config_text(args: argparse.Namespace) -> str:
    import tomli_w

    asking = not (args.provider or args.model or args.base_url) and sys.stdin.isatty()
    provider = _choose() if asking else args.provider or "embedded"
    _, model, usual_url, key = _PROVIDERS[provider]
    if not usual_url and (args.base_url or args.key_variable):
        hint = "Add --provider openai, which fits any compatible server, or --provider ollama or llama.cpp."
        raise Refused([Diagnostic("The embedded model has no address and no key.", hint)])
    model, url = args.model or model, args.base_url or usual_url
    if provider == "ollama":  # its address comes first, since it is asked which models it has
        url = ollama.chat_address(_ask("Address", url) if asking else url)
        model = args.model or ollama.choose_model(url, model)
        model = _ask("Model", model) if asking else model
    elif asking and url:
        model, url = _ask("Model", model), _ask("Address", url)
    wants_key = bool(key)
    if url.rstrip("/") != usual_url:
        key = ""  # OpenAI's key is not for another server
    if args.key_variable:
        if not (args.key_variable.isidentifier() and args.key_variable.isascii()):
            hint = "Give the variable's name, such as OPENAI_API_KEY, not the key itself."
            raise Refused([Diagnostic("--key-variable is not the name of an environment variable.", hint)])
        key = f"${{{args.key_variable}}}"
    elif asking and wants_key:
        key = _ask(f"Key (hidden as you type; just Enter for {key or 'none'})", key, hidden=True)

    def text(api_key: str) -> str:
        table = {"model": model, "base_url": url, "api_key": api_key} if url else {"model": model}
        return tomli_w.dumps({"version": VERSION, "llm": table})

    from_variable = key.startswith("${")
    parse_config(text("" if from_variable else key), Path("config.toml"))  # never write what a run would refuse
    if from_variable and key[2:-1] not in os.environ:
        print(f"Before you run a program, set the variable {key[2:-1]} to your key, or put the key in config.toml.")
    return "# Which model Strusky uses. If you put a key here, do not share this file.\n" + text(key)


def _choose() -> str:
    print("Which model should your programs use?")
    for number, (name, (about, *_)) in enumerate(_PROVIDERS.items(), 1):
        print(f"  {number}. {name:<10} {about}")
    choices = {spelling: name for number, name in enumerate(_PROVIDERS, 1) for spelling in (str(number), name)}
    while (answer := _ask("Number", "1").lower()) not in choices:
        print(f"Type a number from 1 to {len(_PROVIDERS)}.")
    return choices[answer]


def _ask(question: str, default: str, hidden: bool = False) -> str:
    from getpass import getpass

    try:
        return (getpass(f"{question}: ") if hidden else input(f"{question} [{default}]: ")).strip() or default
    except EOFError:
        hint = "Run `strusky init` again, or choose with --provider."
        raise Refused([Diagnostic("The question got no answer, so nothing was written.", hint)]) from None


def _create(path: Path, text: str, mode: int) -> None:
    try:
        with open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(text)
    except OSError as error:
        raise file_problem("write", path, error) from None
    print(f"Wrote {path}.")
