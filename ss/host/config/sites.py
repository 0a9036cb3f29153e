"""[sites]: an origin's normal form, what its headers may hold, and which parts of them are secrets.

Headers are kept as they were written. Their variables are read when the site is used, so an unset one stops no other
program.
"""

import os
import re
from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from ipaddress import IPv6Address

from ss.host.config.environment import VARIABLE, expand_variables
from ss.host.secrets import SHORTEST, could_be_secret, is_secret, names_a_secret
from ss.lang.diagnostics import Fatal, Problem

_USUAL_PORTS = {"http": 80, "https": 443}
_BARE = r"(?i)(https?)://([\w-]+(?:\.[\w-]+)*\.?|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?/?"
_NAME = r"[A-Za-z0-9!#%&'*+.^_`|~-]+"
_OURS = r"(?i)host|connection|content-length|(accept|transfer)-encoding|te|upgrade|expect|proxy-.*"
_CREDENTIAL = r"(?i)auth|cookie|signature|session"
_SCHEME = r"(?i)(bearer|basic|token) "
_PUBLIC = r"(?i)accept.*|content-.*|user-agent|.*referer|origin|from|prefer|cache-control|.*-version"
_SHORTEST_TOKEN = 4
EXAMPLE = 'headers = { Authorization = "Bearer ${HOOK_TOKEN}" }'


def origin_of(scheme: str, host: str, port: int | None) -> str:
    """The one spelling of a scheme, an ASCII host and a port."""
    scheme, host = scheme.lower(), host.lower()
    with suppress(ValueError):
        host = f"[{IPv6Address(host.strip('[]'))}]"
    return f"{scheme}://{host}" + ("" if port in (None, _USUAL_PORTS[scheme]) else f":{port}")


def bare_origin(text: str) -> str | None:
    """The origin that a text spells, or None if it holds anything more or less."""
    if not (found := re.fullmatch(_BARE, text)) or not found[1].isascii():
        return None
    host, port = found[2], int(found[3]) if found[3] else None
    if not host.isascii():
        import httpx2  # it must be spelt as the client will spell it

        try:
            host = httpx2.URL(scheme="https", host=host).raw_host.decode("ascii")
        except httpx2.InvalidURL:
            return None
    return origin_of(found[1], host, port) if port is None or 0 < port <= 65535 else None


def checked_headers(headers: object, where: str) -> object:
    """The headers as they are. Raises Problem for the first one that cannot be sent as it is written."""
    if not isinstance(headers, dict):
        raise Problem(f"{where} must be names with their values.", f"Write it as: {EXAMPLE}")
    seen = set()
    for name, value in headers.items():
        if not re.fullmatch(_NAME, name):  # not quoted, as a whole line with its token may have been pasted there
            hint = f"A name has only letters, digits and dashes, as in {EXAMPLE}."
            raise Problem(f"One of the {where} has a name that no header can have.", hint)
        header = f"{name}, among the {where},"
        if re.fullmatch(_OURS, name):
            raise Problem(f"{header} is set by Strusky itself.", "Leave it out.")
        if name.lower() in seen:
            raise Problem(f"{header} is there twice, since capitals do not count.", "Keep one of them.")
        seen.add(name.lower())
        if not isinstance(value, str):
            raise Problem(f"{header} must be text.", f'Put it in quotes: {name} = "...".')
        if re.search(r"\$\{|(?<![^\s=])\$[A-Z_][A-Z0-9_]*(?![^\s;])", VARIABLE.sub("x", value)):
            hint = "Write a variable in braces, with only letters, digits and _ in its name, as in ${HOOK_TOKEN}."
            raise Problem(f"{header} has an environment variable that is not written as one.", hint)
        if fault := _fault(value):
            raise Problem(f"{header} {fault}.", "Type its value again on one line, in plain letters, digits and signs.")
    return headers


def checked_switch(value: object, where: str) -> object:
    if not isinstance(value, bool):
        raise Problem(f"{where} must be true or false.", "Write it with no quotes, as in allow_http = true.")
    return value


def _fault(value: str) -> str:
    if "\n" in value or "\r" in value:
        return "holds a line break"
    if not re.fullmatch(r"[ -~]*", value):
        return "holds a character that a header cannot carry"
    return "" if value.strip() else "is empty"


def variables_of(headers: Mapping[str, str]) -> dict[str, str]:
    """The environment variables that these headers name, each with its value, or "" if it is not set."""
    return {name: os.environ.get(name, "").strip() for each in headers.values() for name in VARIABLE.findall(each)}


def headers_to_send(origin: str, headers: Mapping[str, str]) -> dict[str, str]:
    """The headers with their variables filled in. Raises Fatal if one is unset or cannot be sent."""
    filled = {}
    for name, written in headers.items():
        where = f'The header {name} under [sites."{origin}"] in config.toml'
        try:
            filled[name] = expand_variables(written, where).strip()
        except Problem as problem:
            raise Fatal(problem.diagnostic.title, problem.diagnostic.hint) from None
        for variable in VARIABLE.findall(written):
            if fault := _fault(os.environ[variable]):
                hint = f"Set {variable} again, to the token alone, on one line."
                raise Fatal(f"{where} uses the environment variable {variable}, which {fault}.", hint)
    return filled


def secrets_in(headers: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each secret of these headers with a name for it: a whole value, and the parts that are of use alone."""
    for name, written in headers.items():
        value = VARIABLE.sub(lambda found: os.environ.get(found[1], ""), written).strip()
        variables = variables_of({name: written})
        is_credential = bool(names_a_secret(name) or re.search(_CREDENTIAL, name) or re.match(_SCHEME, value))
        is_public = not is_credential and bool(re.fullmatch(_PUBLIC, name))
        for variable, given in variables.items():
            shortest = _SHORTEST_TOKEN if is_credential or names_a_secret(variable) else SHORTEST
            if is_secret(variable, given) or (len(given) >= shortest and not is_public):
                yield variable, given
        if is_public or not all(variables.values()):
            continue
        whole = [value, value.partition(" ")[2].strip()]  # and the token after "Bearer"
        parts = [*re.split(r'[\s;,"]+', value), *re.findall(r'=([^\s;,"]+)', value)]
        if value.lower().startswith("basic "):
            with suppress(ValueError):
                parts += [login := b64decode(whole[1]).decode(), login.partition(":")[2]]
        yield from ((name, each) for each in whole if is_credential and len(each) >= _SHORTEST_TOKEN)
        yield from ((name, each) for each in parts if could_be_secret(each))
