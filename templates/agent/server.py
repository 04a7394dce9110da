"""The graph for a LangGraph server, which brings its own checkpointer."""

from app import assemble

# Built on import. The server would call a function on its event loop, where SQLite may not block.
graph = assemble(None)
