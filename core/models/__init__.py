"""Networks, which know nothing of training."""
