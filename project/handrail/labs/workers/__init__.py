"""Lesson 16's lab: several workers on a real Postgres. Start at scenes.py."""
