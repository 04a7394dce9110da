"""Kills the desk for real, and holds what is left against the explorer's simulated crashes.

situations.py  the steps that are killed, and the promises that must outlast the kill
boundaries.py  names the moments before, inside and after each write of both stores
simulated.py   the explorer crashes the desk at each of them, in RAM
killed.py      SIGKILL does, on disk
campaigns.py   at every boundary, and at random moments
"""
