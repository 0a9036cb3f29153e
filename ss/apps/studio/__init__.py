"""The web server behind `strusky studio`. The page itself is the static files in page/.

The page's state is described at the top of page/model.js.

routes         the JSON API that the page calls, which is private and changes with the page
history        the routes for past runs, with history_list and history_files
results        the routes for a run's files and registers
outcomes       the routes of the live preview, with table_page
debugger       the routes for the values at a line of a past run; `replays` gives what a run has shown
cases          the routes that keep a run as a test, run the tests, and compare two runs
own_files      the routes that put the user's files in place of a job's samples
moving         the routes that rename, delete and restore programs
endpoint       turns a method into a route
static         serves page/, with MIME types of our own
guard          checks each request's token, host and origin
folder         reads and saves the files of the folder that the studio was opened on
examples       lists and copies the templates
drafts         keeps the edits that could not be saved
uploads        saves a file that was picked or dropped
corrections    checks and saves a reading that the user has edited
resuming       what resuming a run would ignore, and undoing one
replacing      the inputs of a run that takes a stopped run's place, and taking back that one's writes
reviewed       the rows that a person has reviewed in the runs that were replaced
analysis       explains, checks and audits the text in the editor
live           the current run, and the console that the page polls
shown          turns values into the tables, pictures and scores that the page draws
previews       does the same for a file, with word_preview for Word
trial          keeps what a trial would have written

Invariants:
- Every request needs the token. A browser's cookie opens only the page's own files.
- No file is served that is outside the folder, hidden, or a config that may hold keys.
- A written web page is sent as data, never as a page, and is shown in a frame that runs and loads nothing.
- A save is refused if the file has changed on disk since the page read it. Its text is then kept as a draft.
- Opening a program never writes it. Of two texts in conflict, the one that is not chosen is set aside as a file.
- A request names the run, question or version that it is meant for. A start or resume is done only once.
- Typing an import never starts an MCP server: the user approves it first, or runs the program.
- There is one run at a time, and it outlives the browser tab.
"""
