"""Short scripts over the other packages, and their presets."""
