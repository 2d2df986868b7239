"""What every figure is made of: its style, its axes, its panels and its points."""
