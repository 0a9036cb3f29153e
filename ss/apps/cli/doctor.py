"""Try the set-up and say what to fix. Each configured model is asked one short question."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

import anyio

from ss.apps.cli import options
from ss.host.config import Config, ModelConfig, data_home, load_config
from ss.host.config.sites import secrets_in
from ss.lang.diagnostics import Diagnostic, Problem, StruskyError, counted
from ss.lang.effects import AskModel
from ss.lang.opcodes import PlainShape
from ss.models.pool import Models
from ss.runtime.entry import keyless_models


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="PATH", help="the config.toml to try")
    parser.add_argument("--download", action="store_true", help="fetch the embedded model if it is not here yet")
    options.add_trust(parser)


def execute(args: argparse.Namespace) -> int:
    faults = _check_home()
    try:
        config = load_config(args.config, None)
    except StruskyError as error:
        faults += _report("Settings", error.diagnostics)
    else:
        print(f"ok    Settings: {config.path or 'no config.toml, so the embedded model is used'}")
        if config.path and _exposes_key(config, config.path):
            print(f"note  Other users of this computer can read your key. To stop that: chmod 600 {config.path}")
        faults += anyio.run(_check_models, config, args)
    print(f"\n{counted(faults, 'thing')} to fix." if faults else "\nNothing to fix.")
    return 1 if faults else 0


def _report(subject: str, diagnostics: list[Diagnostic]) -> int:
    for each in diagnostics:
        print(f"FAIL  {subject}: {f'{each.span}: ' if each.span else ''}{each.title}")
        print("      Fix: " + each.hint.replace("\n", "\n           "))
    return len(diagnostics)


def _check_home() -> int:
    home = data_home()
    try:
        home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        hint = "Set the variable STRUSKY_HOME to a folder that you may write in."
        return _report("Data folder", [Diagnostic(f"Cannot write in {home}: {error.strerror}.", hint)])
    print(f"ok    Data folder: {home}")
    return 0


def _uses(config: Config) -> dict[ModelConfig, list[str]]:
    uses: dict[ModelConfig, list[str]] = {}
    named = ((f"models.{name}", settings) for name, settings in config.models.items())
    for use, settings in (("decoder", config.decoder), ("inference", config.inference), *named):
        uses.setdefault(settings, []).append(use)
    return uses


def _exposes_key(config: Config, path: Path) -> bool:
    if os.name != "posix" or not path.is_file() or not path.stat().st_mode & 0o044:
        return False
    tokens = (secret for headers in config.sites.values() for _, secret in secrets_in(headers))
    return any(key and key.encode() in path.read_bytes() for key in (*tokens, *(m.api_key for m in _uses(config))))


async def _check_models(config: Config, args: argparse.Namespace) -> int:
    keyless, faults = await keyless_models(config, options.settings(args), options.console()), 0
    for settings, uses in _uses(config).items():
        subject = f"Model for {', '.join(uses)}"
        models = Models(config, lambda line: print(line, file=sys.stderr))  # one each, so only one is in memory
        models.keyless = keyless
        try:
            print(await _try_model(models, settings, subject, args.download), flush=True)
        except Problem as problem:
            faults += _report(subject, problem.diagnostics)
        finally:
            await models.aclose()
    return faults


async def _try_model(models: Models, settings: ModelConfig, subject: str, download: bool) -> str:
    from ss.models.answers.infer import ask
    from ss.models.embedded.weights import place_of, size_text

    place = place_of(settings.model)
    if not (settings.base_url or download or place == Path(settings.model) or place.is_file()):
        free = shutil.disk_usage(next(folder for folder in place.absolute().parents if folder.exists())).free
        return (
            f"note  {subject}: {settings.model} is not downloaded yet, so it was not tried.\n"
            f"      The first run fetches it, and so does `strusky doctor --download`. Free on disk: {size_text(free)}."
        )
    await ask(models.get(settings, retries=0), AskModel("Is snow cold?", PlainShape(shape="yes/no")), lambda _: None)
    return f"ok    {subject}: {settings.model} answers ({settings.base_url or place})"
