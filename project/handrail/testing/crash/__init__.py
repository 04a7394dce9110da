"""`crash_test`: runs any LangGraph graph under the explorer, with no crash point placed by hand.

entry.py      `crash_test` itself
plan.py       its arguments, checked
session.py    what the runs of one test share
search.py     tries the graph, searches, and finds who is at fault
run.py        one run: its messages, its processes and the faults
writes.py     a run's writes to the saver and the Store
callers.py    the careful caller, the plain one, or the user's own
bookmarks.py  starts a run in its middle, for speed
effects.py    `Effect`, and how a target is wrapped
rerouting.py  catches a function's calls under any of its names
receiver.py   the outside world, which takes the effects and drops repeated keys
reviewer.py   who answers the questions
store.py      the Store
tasks.py      which task is running, and at which line
models.py     makes a scripted model's replies repeat
records.py    what a run leaves behind
comparing.py  compares records without their random ids and times
fresh.py      recognises those ids and times
approvals.py  which question is about which call
judging.py    the rules, applied to a run
rules.py      the rules' names, and the usual cures
leftovers.py  puts a fake receiver back between runs
isolation.py  no network, and no waiting between retries
watchdog.py   ends a hang
report.py     the report, as text and as a page
"""
