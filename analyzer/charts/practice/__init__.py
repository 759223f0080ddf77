"""A chart's web page, on which a reader can look into each cell and practise."""
