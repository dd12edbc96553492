"""What `pupitre doctor` checks."""
