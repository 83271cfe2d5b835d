"""From tables to charts, prose and widgets."""
