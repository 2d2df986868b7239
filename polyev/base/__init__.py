"""What every layer shares: array types, limits, errors, progress and threads."""
