"""Rules that yield edits: capitals, marks, digits and fillers. They read a model's answers, and run no model."""
