"""Pretrained models, and the taggers that are built on them."""
