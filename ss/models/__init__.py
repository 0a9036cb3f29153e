"""The language models that answer `infer` and read loose lines, and the sentence model for memory's search.

base          the Model protocol, with its request and reply
pool          builds and caches a session's language models from the config, and drops a key that is held back
answers/      one infer: asks, validates the answer against its shape, and retries
remote/       a model behind an OpenAI-compatible server
embedded/     the models that llama.cpp runs on this computer
custom_model  adapts a Python caller's own model
replies       validates a chat completion, with `reasoning` to strip the reasoning and `tokens` for its counts
prose         finds the JSON in a reply that has sentences around it
confidence    the probability of a choice, from its tokens' logprobs

Invariants:
- No model is loaded, and no connection opened, until it is first needed.
- A shaped answer is always validated here, whatever the server claims to enforce.
- An answer that a server left empty, or does not say ended normally, is an error, never a value.
"""
