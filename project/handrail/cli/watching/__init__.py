"""`handrail watch`.

loop.py        waits for a key, a save or a verdict, and draws
session.py     what each of those does
pages.py       what the screen says
screen.py      the terminal, taken over and given back
keyboard.py    single keys, on POSIX and on Windows
saves.py       notices that a file was saved
background.py  checks on another thread, so that a save or a key can overtake it
"""
