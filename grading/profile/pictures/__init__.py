"""The pictures of a profile, and of a finding, as one HTML file."""
