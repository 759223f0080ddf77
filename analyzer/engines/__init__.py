"""The engines that value a bet, and what may be asked of them."""
