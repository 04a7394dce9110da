"""Stage 1: finds out whose files are whose, and stores them."""
