"""The language's limits, each set well above real use. docs/limits.md states them."""

STEPS = 10_000_000  # loop turns and skill calls in one run
CALL_DEPTH = 1_000
BLOCK_NESTING = 50
EXPRESSION_NESTING = 100
SOURCE_BYTES = 1_000_000
IMPORTED_FILES = 100
TEXT_LENGTH = 50_000_000
LIST_LENGTH = 5_000_000
VALUE_NESTING = 100
CHOICES = 1_000  # of a `one of` that takes them from a register
NUMBER_SIZE = 10**300
UNDO_BYTES = 2_000_000_000  # of copies, over all runs
UNDO_DAYS = 30
WAIT_SECONDS = 7 * 24 * 3600
UPLOAD_BYTES = 100_000_000  # of a file that is dropped on the studio
DRAFTS = 200  # unsaved edits that the studio keeps for one folder
WEBHOOK_BYTES = 1_000_000
WEBHOOK_RATE = 600  # events a minute, for each program
WEBHOOK_BACKLOG = 10_000  # events that wait for their runs
WEBHOOK_SECONDS = 30  # for a body to arrive
WATCH_KILLS = 20  # of one run; it may be what kills the watcher
