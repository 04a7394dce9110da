"""The course's content, a learner's copy of it, and how far they have come.

A new exercise is a new folder, and needs no change here. Only `reference_graph` names one: it warns
before showing the file that solves `migrate`.
"""
