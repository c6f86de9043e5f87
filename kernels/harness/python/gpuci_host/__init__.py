"""The side of the harness that runs in the host's interpreter. It needs only the standard library."""
