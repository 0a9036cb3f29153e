"""The checks that a reading must pass: it fits its place, invents nothing and drops nothing."""
