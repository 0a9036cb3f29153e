from ss.diagnostics import Diagnostic


async def decode_file(entries, tools, session):
    for entry in entries:
        if entry.loose:
            entry.problem = Diagnostic("This line is not in exact form.", "", entry.span)
