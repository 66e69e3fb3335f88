"""Tables, stage records and settings, each declared once."""
