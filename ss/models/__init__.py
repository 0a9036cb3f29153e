"""The language models that answer `infer` and read loose lines, and the sentence model for memory's search.

base       the Model protocol, with its request and reply
pool       builds and caches a session's language models from the config
answers    one infer: asks, validates the answer against its shape (see `shapes` and `latex`), and retries
remote     a model behind an OpenAI-compatible server: `dialect` builds a request, `pacing` admits and times it,
           `connection` sends it, `replies` and `tokens` read its answer, and `faults` and `waits` its error
embedded   the model on this computer, with `quiz` for choices, `engine` for llama.cpp, `slots` for batches and
           `prefixes` for its KV cache
reasoning  takes a model's reasoning off its answer
confidence the odds of a choice, from its tokens
given      adapts a Python caller's own model
sentences  the sentence model, which shares the llama.cpp settings in `llama` with the embedded one
weights    downloads local models, with `convert`, `convert_bert` and `packing` to make and quantize their GGUF files

Invariants:
- No model is loaded, and no connection opened, until it is first needed.
- A shaped answer is always validated here, whatever the server claims to enforce.
- An answer that a server left empty, or does not say ended normally, is an error, never a value.
"""
