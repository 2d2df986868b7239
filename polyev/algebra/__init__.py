"""The evidence and the posterior of any setting, in time and memory that are linear in the rows."""
