"""The tools for tables: %read_table in `declarations` and `folders`, and the pure ones in `rows` and `shapes`.

The other modules do their work, and are imported on use.
"""
