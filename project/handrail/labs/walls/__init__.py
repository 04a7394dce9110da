"""A two-worker graph inside walls that it cannot move.

    launcher/    outside: the lock, the caps, the git walls, the heartbeat and the queue
    graph/       inside: architect, gate, engineer, gate, commit, on LangGraph
    scripted/    the default workers, and the ways in which they can be told to misbehave
    campaign/    many seeded runs, with mischief and kills

The launcher starts the graph as a process and imports none of it. The modules beside this file
are all that the two share: where things are, and what is written there.
"""
