"""Imports of a server whose name in a JSON file is not its name in the program.

Such an import's source holds both, as `"My Notes" in servers.json`, which is also how it is shown to people.
"""

import json
import re

OWN_NAME = r"[^\W\d]\w*(?:-\w+)*"  # what a program may call a skill or an import
_ENTRY = re.compile(r'("(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u00[01][0-9a-f])*+") in (.*\.json)', re.I | re.S)


def is_server_file(source: str) -> bool:
    return "://" not in source and source.lower().endswith(".json")


def entry_source(entry: str, file: str) -> str:
    return f"{json.dumps(entry, ensure_ascii=False)} in {file}"


def split_source(source: str) -> tuple[str | None, str]:
    """The entry that a source names, if it names one, and the rest of it."""
    found = _ENTRY.fullmatch(source)
    return (json.loads(found[1]), found[2]) if found else (None, source)


def default_alias(entry: str) -> str | None:
    """What a program calls this server if its import has no `as`. None if its name gives nothing usable."""
    last = entry.rstrip("/").rpartition("/")[2]
    alias = last if re.fullmatch(OWN_NAME, last) else "_".join(re.findall(r"\w+(?:-\w+)*", last.lower()))
    return alias if re.fullmatch(OWN_NAME, alias) else None
