"""How numbers and small pieces of English are written, in findings and documents alike."""
