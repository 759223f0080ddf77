"""Pages, figures and the formats that they are written in. Nothing here knows any feature's result."""
