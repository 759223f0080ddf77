"""Video poker and the poker-hand table games: a module for each, and the kit that they are written with."""
