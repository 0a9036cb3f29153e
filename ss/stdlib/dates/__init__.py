"""The tools for dates: `declarations` holds the pure ones, `finding` is %date, and `clock` holds %today."""
