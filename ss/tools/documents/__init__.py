"""The tool that reads text, PDF and Word files.

declarations  %read, which goes through `Files.read` in ss/tools/files/folder.py
text          chooses the reader: `pdf` or `word`
office        size limits and errors for PDF, Word and Excel files, shared with ss/tools/tables/

Invariants:
- Both a file's size and its unpacked size are limited, so a zip bomb is refused.
- A damaged, password-protected or wholly scanned file is an error. A page or part that cannot be read, among others
  that can, is marked in the text.
"""
