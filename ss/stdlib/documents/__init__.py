"""The tools that read and search text, PDF, Word and mail files, and scans.

declarations  %read, which goes through `Files.read` in ss/stdlib/files/folder.py, %read_mail and %passages
text          the table that chooses the reader: `pdf`, `word`, `mail` or `scans`
passages      the index behind %passages
office        size limits and errors for PDF, Word and Excel files, shared with ss/formats/tables/

Invariants:
- Both a file's size and its unpacked size are limited, so a zip bomb is refused.
- A damaged or password-protected file is an error, and so is a scan in which no text is recognised. A page or part
  that cannot be read, among others that can, is marked in the text.
"""
