"""What an instructor hands out or uploads: copies of the course that hold no solutions."""
