"""What a tool's call may do: the one table that the scout, the journal, the audit and the confirmation look up.

A tool names its row where it is declared. No other code decides anything by a tool's name or by the name of its row.
"""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

Place: TypeAlias = Literal["files", "memory", "web", "mail", "anything"]

# What the scout does at a call.
#   pass: go on, with the result unknown    peek: make the call itself, as it is quick and changes nothing
#   prefetch: start it early    stop: look no further, since anything may be different afterwards
Scouting: TypeAlias = Literal["pass", "peek", "prefetch", "stop"]

# What a resumed run does about a call that began and may not have finished.
#   repeat: make it again    check: look in its file to see whether it was made    ask: leave that to the user
#   go on: make it again, with the answers that the person has given to it so far
Resuming: TypeAlias = Literal["repeat", "check", "ask", "go on"]

AuditSection: TypeAlias = Literal[
    "reads", "writes", "network", "mail", "memory_reads", "memory_writes", "questions", "commands", "calls"
]


@dataclass(frozen=True, slots=True)
class Access:
    """One row of the table: what a call reads or changes, and how each part of Strusky must treat it."""

    reach: str  # its name in `strusky tools --json`
    reads: Place | None = None
    changes: Place | None = None
    through: str = ""  # the parameter that names its file. If it changes files and has none, it may change any
    content: str = ""  # the parameter that holds what it writes there
    part: str = ""  # the parameter that names the only part of that file which it changes, such as a sheet
    source: str = ""  # the parameter that names a file which it puts there, or into the folder there
    template: str = ""  # the parameter that names a file which it reads, to make its own from
    markdown: str = ""  # the parameter whose texts it reads as Markdown
    names_only: bool = False  # it learns which files there are, and not what they hold
    private: str = ""  # the parameter that holds an address whose path may be a password
    sends: bool = False  # its arguments make a mail, which a dry run and a preview show in place of the call
    takes_source: bool = False  # that file is gone afterwards
    costly: bool = False  # a pure tool that the scout leaves to the VM if its lists are long
    needs_model: bool = False  # the sentence model, which may have to be downloaded
    scout: Scouting = "pass"
    resume: Resuming = "repeat"
    audit: AuditSection | None = None
    confirmed: bool = False  # a terminal asks before a program with such a call runs on new readings
    slow: bool = False  # it takes one of the --jobs places
    shown: bool = False  # all that it does is to show something, so a replay does it again
    reusable: bool = False  # --reuse takes an earlier run's result
    asks_person: bool = False
    runs_command: bool = False  # it needs --allow-shell, and its `command` is cut into arguments before the run
    claims_read_only: bool = False  # claimed by the server or the config. The audit does not rely on it
    closed_world: bool = False  # the server does not claim that it reads the outside world, so it may read files

    @property
    def changed(self) -> tuple[str, ...]:
        """The parameters that name what it changes."""
        named = (self.through, self.source) if self.takes_source else (self.through,)
        return named if self.changes == "files" and self.through else ()

    @property
    def overwrites(self) -> bool:
        """Whether it replaces a file that is there already, without being told to."""
        return self.changes == "files" and self.resume == "repeat"

    @property
    def only_reads(self) -> bool:
        """Whether the call is read-only, by its row or by a server's or the config's claim."""
        return self.claims_read_only or (self.reads is not None and self.changes is None)

    @property
    def acts_elsewhere(self) -> bool:
        """Whether it may change something that Strusky can neither keep aside nor undo."""
        return self.changes == "anything" and not self.only_reads

    @property
    def previewed(self) -> bool:
        """Whether a preview can make the call, with any file that it writes kept aside."""
        is_local = {self.reads, self.changes} <= {None, "files"} and self.scout != "stop"
        return is_local and not self.needs_model

    @property
    def touches_storage(self) -> bool:
        """Whether its result may depend on what the program has written."""
        return bool({self.reads, self.changes} - {None, "web", "mail"})

    @property
    def is_action(self) -> bool:
        """Whether it matters to the world outside that the call is made at all."""
        return bool(self.reads or self.changes) or self.scout == "stop"


PURE = Access("pure")
COSTLY = replace(PURE, costly=True)
DRAWS = Access("drawing")
SKILL = Access("skill")  # the calls inside it have rows of their own
SHOWS = Access("console", shown=True)
READS_CLOCK = Access("clock", scout="peek")
WAITS = Access("pause", scout="stop")
ASKS_PERSON = Access("pause", scout="stop", audit="questions", asks_person=True)
ASKS_PERSON_OFTEN = replace(ASKS_PERSON, resume="go on")
READS_FILE = Access("read", reads="files", scout="peek", audit="reads")
SEARCHES_FILES = replace(READS_FILE, needs_model=True)
FINDS_FILES = replace(READS_FILE, names_only=True)
READS_SKILL_FILE = replace(READS_FILE, through="name")
GIVES_INSTRUCTIONS = Access("instructions")  # they are loaded with the program, so the linker puts them in
REPLACES_FILE = Access("write", changes="files", content="data", part="sheet", audit="writes", confirmed=True)
APPENDS_TO_FILE = replace(REPLACES_FILE, resume="check")
WRITES_REPORT = replace(REPLACES_FILE, content="parts", markdown="parts")
FILLS_TEMPLATE = replace(REPLACES_FILE, through="path", content="record", template="template")
COPIES_FILE = replace(APPENDS_TO_FILE, through="to", content="", source="from")
MOVES_FILE = replace(COPIES_FILE, takes_source=True)
READS_MEMORY = Access("memory", reads="memory", audit="memory_reads", confirmed=True)
CHANGES_MEMORY = Access("memory", changes="memory", audit="memory_writes", confirmed=True)
READS_WEB = Access("network", reads="web", scout="prefetch", audit="network", confirmed=True, slow=True)
READS_WEB_REUSABLY = replace(READS_WEB, reusable=True)
POSTS = Access("network", changes="anything", private="url", resume="ask", audit="network", confirmed=True, slow=True)
SENDS_MAIL = replace(POSTS, reach="mail", private="", sends=True, audit="mail")
READS_MAILBOX = Access("mail", reads="mail", audit="mail", confirmed=True, slow=True)
RUNS_COMMAND = Access(
    "shell", changes="anything", scout="stop", resume="ask", audit="commands", confirmed=True, runs_command=True
)
EXTERNAL = Access("external", changes="anything", resume="ask", audit="calls", confirmed=True, slow=True)


def of_server_tool(read_only: bool, idempotent: bool, closed_world: bool) -> Access:
    """The row for an MCP tool: EXTERNAL, relaxed by the server's hints."""
    return replace(
        EXTERNAL,
        scout="prefetch" if read_only else "pass",
        resume="repeat" if read_only or idempotent else "ask",
        claims_read_only=read_only,
        closed_world=closed_world,
    )
