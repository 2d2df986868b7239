"""Text files as a sheet of cells."""
