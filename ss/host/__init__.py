"""This computer: its settings, files, secrets and console. It knows nothing of programs.

config/   reads config.toml, and says where Strusky keeps its data
disk      reads text files, with `code_pages` for older encodings; `atomic` replaces a file all at once
sqlite    opens a versioned SQLite file
secrets   hides keys in output, and seals them in journals; `found_webhooks` are those in inputs and files
console   a run's output, progress and questions; `streams` keeps standard input and output for a protocol
loopback  which hosts are this computer; `windows` finds commands on Windows
"""
