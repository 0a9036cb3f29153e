"""The tools for tables: %read_table in `declarations`, and the pure ones in `rows`, with `matching` for %match."""
