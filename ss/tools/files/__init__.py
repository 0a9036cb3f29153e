"""The tools that find and write files.

declarations  %exists, %list_files, %write, %append_to_file, %move and %copy
folder        `Files`, which resolves a program's paths and does the reading, listing and writing
contents      the bytes that a value becomes in a file
transfer      moves and copies a file
aside         `FilesAside`, which keeps a dry run's writes out of the user's folder

Invariants:
- A write lands inside the run's folder or an --allow-write folder, after `..` and symbolic links are resolved.
  A hard link is cut before a write. Reading is not confined.
- %write is atomic. An append that fails is rolled back, and a resumed run can tell whether one was made.
- A file's ending decides its format, and one that cannot be made properly (such as .pdf) is refused.
"""
