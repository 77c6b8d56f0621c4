"""The one label table, how layers of it stack, and file formats."""
