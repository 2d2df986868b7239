"""What the kinds of noise and of shape have in common: terms, settings, and what they may know."""
