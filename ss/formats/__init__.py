"""Bytes to values and back, a folder for each format. It knows nothing of the VM or of tools."""
