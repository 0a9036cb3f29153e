"""Memory: texts that a program keeps between runs, and searches by words or by meaning.

declarations  the four tools, which check their arguments and call a store
base          the protocols: MemoryStore, and the Embedder that the standard store is handed
store         the standard store, and its three search modes
database      its SQLite file, one for each working folder: path, schema and migrations
vectors       its embeddings: made when first needed, saved, and compared with a query
custom_store  wraps a store that a Python caller supplies

Invariants:
- Nothing here imports a model. runtime/performer.py supplies the Embedder, and only a search by meaning uses it.
- Every call is safe to repeat, as a resumed run may do, and several runs may share one file.
- An entry's id is never used again, and a changed text gets a new one, so a vector always matches its text.
- All vectors in a file come from one sentence model. Another model needs a migration that empties their table.
"""
