"""The pages of `handrail serve`. All their state is in the workspace or the grading folder.

server.py    the loopback socket, and who may send requests to it
app.py       the Flask setup that all pages share
markup.py    Markdown and source code as HTML
learner/     the course map, lessons, search, exercises, practice sheets and replays
instructor/  the class, and marking
"""
