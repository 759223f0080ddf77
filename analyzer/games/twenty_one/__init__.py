"""The games that are played to 21, and the kit that most of them are made from."""
