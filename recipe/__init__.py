"""Builds the bundled world model. `docs/model-card.md` describes it; it is not in the wheel."""
