"""Models behind an OpenAI-compatible server. Start reading at `model`."""
