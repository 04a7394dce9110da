"""Many seeded runs with misbehaving workers and kills, each judged from outside the launcher."""
