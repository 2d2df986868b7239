"""Files of named variables, MAT and JSON, as a table of columns."""
