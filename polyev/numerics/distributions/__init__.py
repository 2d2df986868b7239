"""The distributions that a small job needs. Importing SciPy's would double its time."""
