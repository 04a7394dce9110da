"""Stage 3: turns verdicts, marks and adjustments into scores. It runs no learner's code."""
