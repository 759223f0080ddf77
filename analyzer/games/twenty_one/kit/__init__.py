"""The parts of the games in which a dealer draws to 17. docs/twenty-one-kit.md is their manual."""
