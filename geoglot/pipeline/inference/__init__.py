"""From a trained model to predictions, in Python and as a SavedModel."""
