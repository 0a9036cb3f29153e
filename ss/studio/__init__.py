"""The web server behind `strusky studio`. The page itself is the static files in page/.

routes         the JSON API that the page calls
history        the routes for past runs
endpoint       turns a method into a route
static         serves page/, with MIME types of our own
guard          checks each request's token, host and origin
folder         reads and saves the files of the folder that the studio was opened on
understanding  explains, checks and audits the text in the editor
live           the current run, and the console that the page polls
advice         rewords command-line hints for the page

Invariants:
- Every request needs the token, in its address or in a cookie.
- No file is served that is outside the folder, hidden, or a config that may hold keys.
- A save is refused if the file has changed on disk since the page read it.
- Typing an import never starts an MCP server: the user approves it first, or runs the program.
- There is one run at a time, and it outlives the browser tab.
"""
