"""The models that llama.cpp runs on this computer.

model      the language model: chat answers and token-level calls, with `quiz` for choices. Start reading here
engine     loads llama.cpp and posts to it, with `slots` to batch calls and `prefixes` for its KV cache on disk
sentences  the sentence model, for memory's search by meaning
llama      checks that llama.cpp loads, and holds the settings that both models share
weights    downloads a model, with `convert`, `convert_bert` and `packing` to make and quantize its GGUF file
job        makes that file once and whole, however many runs want it
hub        resumable, verified downloads, of the versions in `pins`; `stopping` ends them at a first Ctrl-C
"""
