"""Stand-in servers, sample files and other helpers that several test files use."""
