# The grids of published.yaml, and those that it will gain once their measurements are stored.
