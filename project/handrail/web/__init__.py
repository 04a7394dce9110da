"""The pages of `handrail serve`. All their state is in the workspace or the grading folder.

server.py      the loopback socket, who may send requests to it, and the Flask setup
markup.py      Markdown and source code as HTML
learner/       the course map, lessons, search, exercises, practice sheets and replays
instructor.py  the class, and marking
"""
