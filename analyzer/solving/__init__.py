"""The question that every feature is asked, and the answers that need nothing more than it."""
