"""The launcher, which enforces limits from outside the graph. Start reading at launch.py."""
