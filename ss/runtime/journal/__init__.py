"""The durable record of each run, one SQLite file a run. Resume, replay and `--reuse` all read from it.

journal       the Journal protocol, with its reader and writer
entries       one call's key, cost and outcome; `tries` records each request of a shaped infer
stored        serializes the program that a journal holds
database      the file's location, schema migrations and lock
runs          finds and reads past runs, `views` gives them as JSON, and `pruning` deletes them
resumable     decides whether a run can be resumed, and `changes` finds the files that have changed since it began
output        reads what a run printed, and `searching` finds its calls by their text
held_addresses keeps the webhook addresses of an unfinished run's inputs, apart from its journal
relocation    points a journal at its folder's new place
reservations  lets a watcher tell a deleted run from one that never began
reuse         takes answers from earlier runs of the same program
undo_log      records what each file was before a run changed it, `copies` holds its content, and `undo` puts it back

Invariants:
- Each entry is committed before the run goes on, so killing the process loses none.
- A call's key is its address in the run plus a hash of its request. Equal prompts in two places stay separate samples.
- A journal holds its program and inputs, so a replay needs no source file, model or server.
- A change to a file is recorded before it is made, so a run that is killed can be undone too.
- A run belongs to a folder, not to its name: a journal holds the folder's mark, and nothing is put in the folder.
- A run has one writer at a time, and is never deleted while it has one.
- The schema changes only by adding a migration. A journal from a newer Strusky is refused.
"""
