"""What each command reads from a fit, as one frozen dataclass each."""
