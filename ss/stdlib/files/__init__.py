"""The tools that find and write files.

declarations  %exists, %list_files, %write, %append_to_file, %move and %copy
folder        `Files`, which resolves a program's paths and does the reading, listing and writing
bounds        where a program may read and write
versions      what each file held when the run read it
transfer      moves and copies a file
workbooks     changes one sheet of a workbook
overlay       `FilesAside`, which keeps a dry run's writes out of the user's folder

Invariants:
- Every read goes through `Files.source` and every write through `Files.target`, which keep them inside the `Bounds`.
  A hard link is cut before a write.
- A file that someone has changed since the run read it is neither replaced nor moved.
- %write is atomic. An append that fails is rolled back, and a resumed run can tell whether one was made.
"""
