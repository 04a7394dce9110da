"""Grades a class. Nothing that a learner sent is trusted, and one bad file affects one result.

    taking in   trees, platforms, matching, submission, intake, receiving, collecting
    checking    staging, sandbox, batch, checking
    scoring     credit, marks, learners, adjustments, scoring, results
    writing     tables, marking_sheet, records, summary, pages, publishing, export

All of them meet in the store, and `folder.GradingFolder` is the way to it.
"""
