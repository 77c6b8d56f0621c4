"""The one loop, its objectives, batches and augmentation."""
