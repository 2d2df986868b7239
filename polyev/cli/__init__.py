"""The command line: parse, call, show. NumPy loads only once a command runs."""
