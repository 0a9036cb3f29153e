"""New readings of loose lines are shown, confirmed if the program could do harm, and saved; pins are checked."""

from collections.abc import Mapping

from ss.lang import opcodes as op
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Diagnostic, Refused, Span, harmless
from ss.lang.values import Value
from ss.runtime.loading.loader import Loaded, Source
from ss.runtime.session import Session


async def accept_readings(session: Session, loaded: Loaded, ask: bool, given: Mapping[str, Value]) -> DecodedProgram:
    """Check the pins, confirm and save new readings, and return the program ready to run. Raises Refused.

    A program with errors still keeps its good readings, so that they are not paid for twice.
    """
    pins = None
    if any(module.servers for module in loaded.program.modules):
        from ss.runtime.loading.pins import Pins, unchecked

        for warning in unchecked(loaded):
            session.console.warn(warning)
        pins = Pins(loaded)
        pins.check(session.console)  # first, so that a refusal leaves the lock as it was
    if ask and session.console.is_watched and any(entry.is_new for entry in loaded.sources[-1].entries):
        show_new(session, loaded.sources[:-1], loaded.program)
        await _show_preview(session, loaded, given)
    else:
        show_new(session, loaded.sources, loaded.program)
    if not loaded.problems:
        await confirm_new(session, loaded.sources, loaded.program if ask else None)
    if session.settings.dry_run:
        return with_stand_ins(loaded)
    if pins and not pins.are_complete():
        await session.require_servers(loaded)  # `strusky lock` is there to pin them
    session.save_readings()
    program = loaded.runnable()
    if pins and session.settings.decode != "never":
        pins.save_new(session.console)
    return program


def with_stand_ins(loaded: Loaded) -> DecodedProgram:
    """The program, with a tool for every call to a server that was not started. Raises Refused."""
    program = loaded.runnable()
    for source in (source for source in loaded.sources if source.unstarted):
        from ss.runtime.loading.pinned_servers import add_unpinned

        for alias in source.unstarted:
            add_unpinned(source.module, alias)
    return program


def show_new(session: Session, sources: list[Source], program: DecodedProgram) -> None:
    """Show the readings that this user has not seen. A log gets their exact form too."""
    for source in (each for each in sources if any(entry.is_new for entry in each.entries)):
        from ss.runtime.inspection.explain import new_readings

        exact = session.settings.exact or not session.console.is_watched
        for text in new_readings(source, program.builtins, exact):
            session.console.note(harmless(text))


async def _show_preview(session: Session, loaded: Loaded, given: Mapping[str, Value]) -> None:
    """Show the main file's new readings, each with what it does to the user's data."""
    from ss.runtime.inspection.explain import origin
    from ss.runtime.preview.outcomes import preview
    from ss.runtime.preview.running import QUICK
    from ss.runtime.preview.views import as_text

    async with session.aside() as aside:
        found = preview(aside, loaded, given, QUICK)
    for outcome in found.outcomes:
        if (entry := outcome.explained.entry).is_new or outcome.doubts or (outcome.problem and not loaded.problems):
            lines = [*as_text(outcome, session.hide, session.settings.exact), *origin(entry)]
            session.console.note("\n    ".join([harmless(f"{entry.span}: {entry.span.source}"), *lines]))
    for closing in found.closing:
        session.console.note(closing)


async def confirm_new(session: Session, sources: list[Source], to_run: DecodedProgram | None) -> None:
    """Confirm the readings that have just been shown. It asks first if `to_run` could do harm."""
    if not (new := [entry for source in sources for entry in source.entries if entry.is_new]):
        return
    from ss.runtime.trust.shown_readings import confirm

    asks = to_run and (acts_outside(to_run) or any(entry.objection for entry in new))
    answer = await session.console.ask("Is that what you meant? Run it? [y/N]") if asks else None
    if answer is not None and answer.strip().lower() not in ("y", "yes"):
        hint = "Reword the line that was misread, or write it in exact form."
        raise Refused([Diagnostic("The readings were not confirmed, so nothing ran.", hint, Span(new[0].span.file, 0))])
    if answer is None and not session.settings.yes:  # a reading with an objection needs a person's agreement
        unasked = [entry for entry in new if entry.objection]
        if unasked and not (session.settings.looking or session.settings.dry_run):
            title = "Its reading in the lock file is from an older Strusky, or was edited: {}."
            hint = "If the reading is right, run it once with --yes. If not, delete the lock file."
            raise Refused([Diagnostic(title.format(each.objection), hint, each.span) for each in unasked])
        new = [entry for entry in new if not entry.objection]
    confirm(new, session.console)


def acts_outside(program: DecodedProgram) -> bool:
    """Whether the program infers, outputs to a file, or calls a tool whose access asks for confirmation."""
    for module in program.modules:
        tools = module.tools(program.builtins)
        for node in op.walk(tuple(line.opcode for line in module.lines)):
            if isinstance(node, op.Inferring) or (isinstance(node, op.Output) and node.file):
                return True
            if isinstance(node, op.Calling) and tools[node.tool].access.confirmed:
                return True
    return False
