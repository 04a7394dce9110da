"""Stage 2: runs the checks on the stored files, in a sandbox, and stores the verdicts."""
