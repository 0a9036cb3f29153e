"""`strusky watch`: turns a program's triggers into events, and each event into one run.

store      one SQLite file a program: its waiting events, the files that it has seen, its schedules and its token
schedules  when a schedule is next due, in local time
patterns   which files a pattern names
inbox      takes files that have stopped growing, and `writes` knows those that the program wrote itself
readiness  whether a file that has stopped growing is finished
tool_guard keeps a run's calls off a file that was replaced, and notes the files that its commands change
identity   keeps the store with a program that is renamed or moved
new_mail   takes each mail that comes into the inbox
webhook    the HTTP listener; `bodies` reads JSON and forms, and `senders` knows what each service sends and expects
setup      loads and checks the programs at the start, while someone may still be asked
running    takes one event to the end of its run, and `unstarted` journals one that could not begin
watcher    keeps all of that going for each program
status     says what a program's triggers are doing, and changes nothing

Invariants:
- A program has one watcher at a time, which holds a lock that ends with its process.
- An event is committed before it is acknowledged, together with the mark that keeps it from being made again.
- An event is given its run's name before that run begins, and leaves the store only after the run has ended.
  One whose file changes before that name is given makes way for an event of the new contents.
- A program's events run one at a time, in the order that they came.
- The token is in the store and on standard output, and nowhere else.
"""
