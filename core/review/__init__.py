"""What the editor shows, and in which order."""
