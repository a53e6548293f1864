"""What runs inside Gradescope's container."""
