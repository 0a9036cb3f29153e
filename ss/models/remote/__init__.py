"""Models behind an OpenAI-compatible server. The `openai` package is imported at the first call.

model       one call, with its retries. Start reading here
dialect     builds a request's body, and learns which parameters the server takes
counting    notices that the server dropped a part of the prompt
pacing      limits the calls in flight to one server, and times them out
connection  sends a request with `openai`, and decides which headers and proxy it gets
faults      tells a completion from an error and classifies the error, with `waits` for the delay that it asks for
"""
