"""The tool that reads text, PDF and Word files.

declarations  %read, which goes through `Files.read` in ss/tools/files/folder.py
text          extracts the text of PDF and Word files
office        size limits and errors for PDF, Word and Excel files, shared with ss/tools/tables/

Invariants:
- Both a file's size and its unpacked size are limited, so a zip bomb is refused.
- A damaged, password-protected or wholly scanned file is an error. A scanned page among others is marked in the text.
"""
