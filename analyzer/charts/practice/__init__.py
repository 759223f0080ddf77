"""What a chart's page shows and asks."""
