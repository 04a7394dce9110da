"""A review desk: the Engine and its graph on disk, with a real clock, one process for each step.

folder.py       the files of one desk
checkpoints.py  the graph's file, which the desk can do without
thread.py       brings the graph level with the Engine, and delivers an answer
desk.py         the steps that people take, and the answers that they get
proof/          kills the desk, and compares what is left with the explorer's crashes
"""
