"""The larger worked systems that a learner runs. Each is imported through its own package."""
