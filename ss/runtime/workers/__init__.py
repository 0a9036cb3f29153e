"""Model calls sent to other computers, through a Temporal server. ss/runtime/distributed.py joins them to a run.

limits      sizes and times, in one table
messages    a call, an answer and an error, as versioned JSON
connection  reaches the server with Temporal's own settings, and words its refusals
dispatcher  the coordinator's side: sends each call, and waits for its answer
worker      the other side: answers calls with this computer's models
heartbeat   keeps up a worker's heartbeats while its embedded model loads

Invariants:
- A call is one standalone activity. There is no workflow, so no history grows with a run.
- An activity's id is made from the run, the call's key and its try. Sending it again joins the one that is running or
  has answered, and starts anew only if that one failed or was withdrawn.
- A model's error ends its activity. Only a worker that stops or falls silent has its call given to another.
- No key, of a model or of Temporal, is put in a message or an error.
- `connection.require` comes before any import of temporalio, which is an extra.
"""
