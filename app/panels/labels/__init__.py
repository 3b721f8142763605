"""The vocabulary, and the details of what is selected."""
