"""Playing and betting by a count: tags, true counts, ramps, and a chart's indices."""
