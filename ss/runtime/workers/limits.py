"""The sizes and times of calls to workers. `strusky help workers` states them."""

QUEUE = "strusky"
MESSAGE_BYTES = 2_000_000  # Temporal takes 2 MiB, with its wrapping
HEARTBEAT_SECONDS = 1
SILENCE_SECONDS = 6  # of a worker, before its calls go to another
LOAD_SECONDS = 10 * 60  # that a worker may be held up by its embedded model and still keep its calls
WORKERS_A_CALL = 10  # so that a call which crashes workers does not do so for ever
UNCLAIMED_SECONDS = 15 * 60  # then a call expires, and only a living run sends it again
CALL_SECONDS = 24 * 3600
CONNECT_SECONDS = 15
OUTAGE_SECONDS = 120  # of the server, before a run stops
