"""Stage 4: writes the grading folder's files, and the exports for other services."""
