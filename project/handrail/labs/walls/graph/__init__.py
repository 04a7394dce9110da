"""The LangGraph graph that the launcher runs as a child process. Start reading at nodes.py."""
