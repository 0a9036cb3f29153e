"""Nothing that a folder names is used before the user has agreed, or has at least been told.

Until they agree, a command that only inspects a program starts no tool server, and a variable goes only to a server
that they have set it up for.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ss.host.config import Config, ModelConfig, Withheld, load_config, mail, user_config
from ss.host.config.sites import secrets_in, variables_of
from ss.host.console import Console
from ss.host.secrets import Secrets
from ss.lang import opcodes as op
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Diagnostic, Problem, Refused
from ss.runtime.settings import Settings
from ss.runtime.trust import agreements, folder_servers
from ss.runtime.trust.folder_servers import Named, origin
from ss.runtime.trust.mail_uses import mail_uses

_TO_AGREE = "If you trust this folder, give the command again with --trust, which is remembered."


class Trust:
    """Settles, once in a session, whether each server may be used, and which variables it goes without."""

    def __init__(
        self,
        settings: Settings,
        config: Config,
        console: Console,
        secrets: Secrets,
        keyless: set[ModelConfig],
        withheld: Withheld,
    ) -> None:
        self._settings, self._config, self._console, self._secrets = settings, config, console, secrets
        self._keyless, self._withheld = keyless, withheld
        self._own_model = settings.local_model is not None
        self._settled: set[str] = set()
        self._unstarted: set[str] = set()

    def decoder(self) -> list[Named]:
        return [] if self._own_model else folder_servers.of_model(self._config, self._config.decoder, self._secrets)

    def configured(self) -> list[Named]:
        config, secrets = self._config, self._secrets
        web = [*folder_servers.of_search(config, secrets), *folder_servers.of_sites(config)]
        return [
            *folder_servers.of_models(config, secrets),
            *web,
            *folder_servers.of_inputs(config),
            *self.mail("smtp", "imap"),
        ]

    def mail(self, *protocols: mail.Protocol) -> list[Named]:
        return [each for protocol in protocols for each in folder_servers.of_mail(self._config, protocol)]

    def used_by(self, program: DecodedProgram) -> list[Named]:
        """The servers that running a program may use."""
        config, nodes = self._config, [node for line in program.lines() for node in op.walk(line.opcode)]
        infers = [] if self._settings.temporal else [node for node in nodes if isinstance(node, op.Inferring)]
        models = [config.inference] if infers and not self._own_model else []
        models += config.models.values() if any(node.model for node in infers) else []
        found = [each for model in models for each in folder_servers.of_model(config, model, self._secrets)]
        called = (program.builtins.get(node.tool) for node in nodes if isinstance(node, op.Calling))
        online = [tool.access for tool in called if tool and tool.access.audit == "network"]
        if any(access.reads == "web" for access in online):
            found += folder_servers.of_search(config, self._secrets)
        if any(not (access.acts_elsewhere and self._settings.dry_run) for access in online):
            found += folder_servers.of_sites(config)  # all of them, as an address may be computed or redirect
        found += self.mail(*mail_uses(program, self._settings.dry_run))
        inputs = {node.name for node in nodes if isinstance(node, op.Input)}
        found += (each for each in folder_servers.of_inputs(config) if each.input in inputs)
        imports = (server for module in program.modules for server in module.servers.values())
        return found + [each for one in imports for each in self.imported(one.source, one.alias, Path(one.base))]

    def imported(self, source: str, alias: str, base: Path) -> list[Named]:
        """The server that an import names. An invalid import gives none, since it starts nothing."""
        from ss.mcp.client.sources import resolve

        try:
            launch = resolve(source, alias, base)
        except Problem:
            return []
        for name, secret in launch.known_keys():
            self._secrets.add(name, secret)
        return [folder_servers.of_launch(launch, base)]

    def not_agreed(self, servers: Iterable[Named]) -> list[Named]:
        found = {each.subject: each for each in servers}
        answers = agreements.answers(found)
        return [each for name, each in found.items() if not (answers.get(name) or self._settings.trust)]

    def agree(self, servers: Iterable[Named]) -> None:
        agreements.remember((each.subject for each in servers), True, self._console)

    def forbids(self, servers: list[Named]) -> bool:
        """Whether to do without these, in a session that may not ask."""
        consent = self._settings.consent
        return bool(servers) and (consent == "never" or (consent == "earlier" and bool(self.not_agreed(servers))))

    async def allow(self, servers: Iterable[Named]) -> None:
        """Ask about these, or say that they will be used. Raises Refused."""
        wanted = [each for each in servers if each.subject not in self._settled]
        if self.forbids(wanted):
            raise _refusal("Nothing that this folder names may be used here:", wanted)
        if self._settings.trust:
            self.agree(wanted)
        elif (new := self.not_agreed(wanted)) and not await self._ask(new):
            self._go_on_unasked(new)
        self._settled |= {each.subject for each in wanted}

    def leaves_unstarted(self, servers: Iterable[Named]) -> bool:
        """Whether `allow` left out one of these tool servers, in an inspection that nobody has agreed to."""
        return any(each.subject in self._unstarted for each in servers)

    async def require(self, servers: Iterable[Named]) -> None:
        """Like `allow`, for a command that is of no use without these tool servers."""
        await self.allow(wanted := [*servers])
        if left := [each for each in wanted if each.subject in self._unstarted]:
            raise _refusal("This needs a server that the folder names, and you have not agreed to it:", left)

    async def _ask(self, new: list[Named]) -> bool:
        """Ask once about these and the config's other servers. False if nobody is there; a no raises Refused."""
        every = self.not_agreed([*new, *self.configured()])
        question = (
            f"This folder would have Strusky use:{_listed(every)}\nAgree only if you trust its source. Go on? [y/N]"
        )
        if self._settings.yes or (answer := await self._console.ask(question)) is None:
            return False
        agreed = answer.strip().lower() in ("y", "yes")
        agreements.remember((each.subject for each in every), agreed, self._console)
        if not agreed:
            raise _refusal("You did not agree, so Strusky has not used:", every)
        return True

    def _go_on_unasked(self, new: list[Named]) -> None:
        """With nobody to ask, say what will be used and hold back the keys. Raises Refused if that cannot work."""
        if agreements.answers(each.subject for each in new):
            raise _refusal("You have said no to a server that this folder names. It would use:", new)
        only_inspecting = self._settings.looking or self._settings.dry_run
        if left := [each for each in new if only_inspecting and each.kind == "tools"]:
            self._console.note(f"This folder names these, which --trust would agree to:{_listed(left)}")
            self._unstarted |= {each.subject for each in left}
            new = [each for each in new if each not in left]
        held = {each.subject: names for each in new if (names := self._held_back(each))}
        # Several models may share a server, and it is settled for all of them at once.
        affected = [each for each in (*new, *self.configured()) if each.subject in held]
        if stuck := [each for each in affected if each.model is None and each.kind not in ("site", "input")]:
            raise _refusal("This folder would give a variable of yours to a server that it was not set up for:", stuck)
        self._keyless |= {each.model for each in affected if each.model}
        self._withheld.sites.update(each.address for each in affected if each.kind == "site")
        self._withheld.inputs.update(each.input for each in affected if each.input)
        servers = [each for each in new if not each.input]  # a withheld input is refused where it is wanted
        if servers and (held or not self._settings.quiet):
            told = [replace(each, keys={}) if each.subject in held else each for each in servers]
            self._console.note(f"About to use what this folder names:{_listed(told)}")
        for each in (each for each in servers if each.subject in held):
            title = f"Your {', '.join(held[each.subject])} is not sent to {each.about}: it was not set up for that one."
            self._console.warn(Diagnostic(title, _TO_AGREE, severity="warning"))

    def _held_back(self, server: Named) -> list[str]:
        """The names of its variables that were not set up for it. For a command or an input, that is all."""
        target = server.address and origin(server.address)
        return [name for name, key in server.keys.items() if key and target not in self._origins_by_key[key]]

    @cached_property
    def _origins_by_key(self) -> dict[str, set[str]]:
        """For each value, the servers that the user's own config, or the name of its variable, gives it to."""
        origins: dict[str, set[str]] = defaultdict(set)
        with suppress(Refused):  # there is none, or it cannot be used today
            own = load_config(user_config(), None, needs_keys=False)
            for site, headers in own.sites.items():
                for key in (*variables_of(headers).values(), *(secret for _, secret in secrets_in(headers))):
                    origins[key].add(site)
            for model in own.all_models:
                for key in (model.api_key, *(_value(name) for _, name in model.variables)):
                    origins[key].add(origin(model.base_url or folder_servers.MODEL_HUB))
            for key in mail.variables_of(own.mail).values():
                origins[key].update(folder_servers.mail_address(own, each) for each in ("smtp", "imap"))
            for name in own.web.variables:
                origins[_value(name)].add(origin(own.web.searxng_url or ""))
        openai = ["https://api.openai.com", *filter(None, [_value("OPENAI_BASE_URL")])]
        origins[_value("OPENAI_API_KEY")].update(map(origin, openai))
        return origins


def _value(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _listed(servers: list[Named]) -> str:
    return "".join(f"\n  {each}" for each in dict.fromkeys(map(str, servers)))


def _refusal(title: str, servers: list[Named]) -> Refused:
    return Refused([Diagnostic(title + _listed(servers), _TO_AGREE)])
