"""The domain-gap study: its grid, its tables, its maps, and those as files."""
