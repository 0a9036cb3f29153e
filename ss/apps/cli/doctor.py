"""Try the set-up and say what to fix. Each configured model is given a short task of each kind that it is there for."""

import argparse
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import anyio

from ss.apps.cli import options
from ss.host.config import Config, ModelConfig, data_home, load_config
from ss.host.config.sites import secrets_in
from ss.lang.diagnostics import Diagnostic, Problem, StruskyError, counted
from ss.lang.effects import AskModel
from ss.lang.opcodes import PlainShape
from ss.models.base import Model
from ss.models.confidence import NoOdds
from ss.models.pool import Models
from ss.runtime.entry import keyless_models

_QUESTION = AskModel("Is snow cold?", PlainShape(shape="yes/no"))
_PLAIN_LINE, _EXACT_LINE = 'show "Good morning"', '%print "Good morning"'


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
            await _try_model(models, settings, uses, subject, args.download)
        except Problem as problem:
            faults += _report(subject, problem.diagnostics)
        finally:
            await models.aclose()
    return faults


async def _try_model(models: Models, settings: ModelConfig, uses: list[str], subject: str, download: bool) -> None:
    """Print what works, and raise at the first thing that does not."""
    from ss.models.answers.infer import ask
    from ss.models.embedded.weights import place_of, size_text

    place = place_of(settings.model)
    if not (settings.base_url or download or place == Path(settings.model) or place.is_file()):
        from ss.models.embedded.engine import USE_A_SERVER
        from ss.models.embedded.llama import check_engine

        check_engine("The embedded model", USE_A_SERVER)
        free = shutil.disk_usage(next(folder for folder in place.absolute().parents if folder.exists())).free
        print(f"note  {subject}: {settings.model} is not downloaded yet, so it was not tried.")
        print(
            f"      The first run fetches it, and so does `strusky doctor --download`. Free on disk: {size_text(free)}."
        )
        return
    model = models.get(settings, retries=0)
    await ask(model, _QUESTION, lambda _: None)
    print(f"ok    {subject}: {settings.model} answers in a set shape ({settings.base_url or place})", flush=True)
    if uses != ["decoder"]:
        try:
            await ask(model, replace(_QUESTION, confidence=True), lambda _: None)
            print(f"ok    {subject}: it says how sure it is", flush=True)
        except NoOdds:
            print(f"note  {subject}: it cannot say how sure it is, since the server gives no token odds (logprobs).")
            print(
                "      Only an infer `with confidence=true` needs that, and would stop. The embedded model can do it."
            )
    if "decoder" in uses:
        print("Trying a plain line. A model on this computer can take a few minutes over its first.", file=sys.stderr)
        await _read_plain_line(model, settings)
        print(f"ok    {subject}: it reads a line of plain English", flush=True)


async def _read_plain_line(model: Model, settings: ModelConfig) -> None:
    from ss.decoder.line import LooseLine
    from ss.decoder.readers import reader_for
    from ss.decoder.refusals import Unclear
    from ss.decoder.scope import Scope
    from ss.lang.compiler.arguments import canonical
    from ss.lang.syntax.printer import line as exact_line
    from ss.stdlib.catalog import BUILTINS

    reader = reader_for(model, [*BUILTINS.values()], 1, lambda _: None, settings.window)
    hint = (
        "Programs in exact form still run. For plain English, name a more capable model under [decoder] in config.toml."
    )
    try:
        reading = await reader.read(LooseLine(_PLAIN_LINE, Scope(BUILTINS), program=[_PLAIN_LINE]))
    except Unclear as unclear:
        if "context" in unclear.diagnostic.title:  # the setting is at fault, and not the model
            raise
        raise Problem(
            f"{model.name} could not read the plain line `{_PLAIN_LINE}`. {unclear.diagnostic.title}", hint
        ) from None
    if (exact := [*map(exact_line, canonical(reading, BUILTINS))]) != [_EXACT_LINE]:
        raise Problem(f"{model.name} misread the plain line `{_PLAIN_LINE}` as `{'; '.join(exact)}`.", hint)
