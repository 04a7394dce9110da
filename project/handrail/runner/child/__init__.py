"""The process in which a learner's code runs. Start reading at main.py."""
