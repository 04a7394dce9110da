"""The local pages. They hold no state of their own: it is all in the workspace or grading folder.

server, access, app    the socket, who may ask, and what every page shares
prose, code, timeline  Markdown, highlighted source and stories, made ready for a template
learner/               the map, lessons, exercises, practice sheets and replays
instructor/            the class, and marking
"""
