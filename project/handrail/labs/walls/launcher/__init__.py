"""Everything that must hold whatever the graph does. Start reading at launch.py."""
