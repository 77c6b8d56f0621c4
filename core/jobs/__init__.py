"""The local queue and its worker."""
