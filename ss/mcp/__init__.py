"""The Model Context Protocol: `client` runs imported servers, and `contracts` compares what their tools take."""
