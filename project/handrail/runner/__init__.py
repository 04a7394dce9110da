"""Runs a learner's code in another process, and brings back a verdict.

Three processes take part, and each has its own files:

    the command   command.py sends tasks; background.py cancels a check that a newer one replaces
    the worker    worker.py imports once, then forks a child for each task;
                  sandbox_worker.py does the same inside a grader's sandbox, after rehearsal.py
    the child     child/ sets limits on itself and runs the learner's code

They use tasks.py, verdict.py and wire.py for what they send, interpreter.py and boot.py to start a
Python, and guard.py to stay off the network. json_call.py runs trusted code in another Python.

This file imports nothing, so that importing only the guard stays cheap.
"""
