"""What `check`, `explain`, `audit`, `fmt` and `tools` say about a loaded program."""
