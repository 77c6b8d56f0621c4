"""Decoding, metrics, confusion and the domain gap."""
