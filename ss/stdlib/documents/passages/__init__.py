"""The passages of documents that best answer a question. docs/passages.md says what it gives.

library  what a run has read, brought up to date at each question
sources  the files of a folder, and the pages of each
cutting  a page into passages
ranking  memory's search by words and meaning, on a store that is never saved

Invariants:
- Each path that is asked about has a store of its own, so an answer does not depend on what else was asked.
- A passage is a stretch of one page's text, unchanged.
- Whatever is not searched is named in a warning or an error.
"""
