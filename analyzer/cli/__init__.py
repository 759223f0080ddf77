"""Flags in, one library call, output. `commands.py` lists the commands, and `main.py` runs one."""
