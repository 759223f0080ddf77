"""The parts that a poker-hand game is written in: its hands, its rule sheet, and the paytable that follows."""
