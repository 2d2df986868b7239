"""Text tables: finding the block of numbers, naming its columns and reading its rows."""
