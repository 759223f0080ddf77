"""Results to text and documents."""
