"""The course's content, a learner's copy of it, and how far they have come.

Nothing here knows any particular exercise: a new one is a new folder.
"""
