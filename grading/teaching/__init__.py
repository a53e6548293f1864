"""What an instructor teaches from: slides, and a bank of quiz questions."""
