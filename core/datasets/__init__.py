"""Layouts on disk, importing them, and simulated audio."""
