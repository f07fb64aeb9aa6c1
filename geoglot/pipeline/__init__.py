"""From posts to predictions: encoding, records, training, evaluation and export."""
