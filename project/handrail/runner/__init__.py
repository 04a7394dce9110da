"""Runs a learner's code somewhere else, and brings back a verdict.

    runner.py    in the command's process: starts a worker and sends it tasks
    worker.py    imports once, then forks a child for each task
    warden.py    the worker inside a sandbox, which keeps one task from the next
    child.py     confines itself (confine.py, guard.py) and does one task
    helpers.py   forks of the child, which run some of its schedules on idle cores
    ending.py    makes a verdict of whatever the child left on its pipe

This file imports nothing, so that a program that wants only the guard pays for only the guard.
"""
