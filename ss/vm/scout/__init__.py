"""The scout: a copy of the VM that runs ahead to find the calls that can start early. Start reading at `scout`."""
