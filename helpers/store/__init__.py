"""Where files live, and how results are kept."""
