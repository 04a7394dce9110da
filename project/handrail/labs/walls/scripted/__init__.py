"""Workers that need no model. They are programs like any other: a prompt in, files out."""
