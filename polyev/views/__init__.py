"""Results as words, tables, JSON, figures and the report. Nothing here computes a result."""
