"""Larger worked systems, and the parts that they share. They need LangGraph."""
