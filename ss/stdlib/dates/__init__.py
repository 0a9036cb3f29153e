"""The tools for dates: `declarations` holds the pure ones, and `clock` holds %today."""
