"""This computer: its settings, files, secrets and console. It knows nothing of programs."""
