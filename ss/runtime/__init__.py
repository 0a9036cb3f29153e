"""Runs programs: it joins the loader, the VM, the journal, the models and the tools. Start reading at `entry`.

entry        what the command, the studio and the Python interface call to load, run, resume or replay
session      the config, models and tools that loading and running share, under the user's `settings`
editing      loads a program again and again as it is typed, for the studio and the language server
readings     shows, confirms and saves new readings of loose lines
inputs       gives a program's inputs their values
starting     builds the Runner for a new, resumed or replayed run
runner       the loop that takes each effect from the VM and hands back its result
recorder     journals each effect, and enforces the spending limits; `backoff` times its waits for a busy site
spending     what calls cost, and will
collisions   refuses a second item's write to a file that another item named
performer    the protocol for carrying out an effect, and its local implementation; `dry` is a dry run's
distributed  the performer of a run on `workers/`, and a worker's main loop
calls        the pool of slow calls in flight
lookahead    chooses which of the scout's calls to prefetch, with `hazards` for reads that a write may change
repl         runs lines as they are typed, and `skills` calls a file's skills for `serve`
loading/     turns files and their locks into a program, which `inspection/` checks, explains and formats
preview/     shows what each line does to the user's data; `glances` keeps the files that it has read
cases/       keeps a run as a test, runs that again, and compares two runs
exporting/   writes a program as an Agent Skills folder
journal/     the record of each run
trust/       asks for, and remembers, the user's consent to a folder's servers and to reads elsewhere

Invariants:
- The runner carries out effects only through a Performer. How a call is treated is looked up in its tool's `Access`.
- A resumed run repeats no finished call. One that may have acted is repeated only if it is idempotent, if its file
  shows that it was not made, or if the user says so.
- Only infers and read-only calls are prefetched. The VM takes a result by its exact key, so an error shows at its line.
- A server that a folder names is reached only after `Trust.allow`. What a session shows or journals holds no secret.
- Leaving a Session closes the servers, connections and models that it opened.
"""
