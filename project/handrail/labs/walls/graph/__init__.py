"""The graph, which only orchestrates. Start reading at wiring.py."""
