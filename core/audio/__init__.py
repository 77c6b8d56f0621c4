"""Decoding, features and the feature cache."""
