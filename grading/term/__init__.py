"""A whole term: its settings and roster, the gradebook, and what goes back to the students."""
