"""Random search (Bergstra and Bengio 2012), as Izbicki et al. tune their baselines."""

import dataclasses
import gc
import os

import numpy as np
from scipy.stats import loguniform
from sklearn.model_selection import ParameterSampler

from geoglot.errors import GeoglotError
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.progress import log
from geoglot.pipeline.training.fit import FEWEST_VALIDATION_POSTS, DivergedError
from geoglot.pipeline.training.learner import Learner
from geoglot.pipeline.training.train import Run

# The paper's ranges all reach 1, but a trial with a penalty above 10⁻⁴ is wasted.
RANGES = {"learning_rate": (1e-4, 1.0), "l1": (1e-9, 1e-4), "l2": (1e-9, 1e-4)}


def search(run: Run, dataset: Dataset, trials: int, logs: str) -> Learner:
    """The trial with the least validation loss. A setting that `run` gives is not searched."""
    space = {name: loguniform(*RANGES[name]) for name in RANGES if name not in run.settings}
    if trials < 1 or not space:
        raise GeoglotError(
            f"nothing to search; leave {' or '.join(RANGES)} unset, with 1 trial or more"
        )
    if dataset.posts("validation") < 2 * FEWEST_VALIDATION_POSTS:
        raise GeoglotError("too few validation posts to compare trials on; add posts")

    best, least, results = None, float("inf"), []
    for number, drawn in enumerate(ParameterSampler(space, trials, random_state=run.seed), 1):
        drawn = {name: float(f"{value:.3g}") for name, value in drawn.items()}
        trial = dataclasses.replace(run, settings={**run.settings, **drawn}, progress=False)
        try:
            learner = trial.train(dataset, os.path.join(logs, f"trial-{number:02d}"))
            loss = float(np.nanmin(learner.model.manifest.training["history"]["val_loss"]))
        except DivergedError:
            learner, loss = None, None
        shown = "not finite" if loss is None else f"{loss:.4f}"
        log.info(f"Trial {number} of {trials}: {drawn}, validation loss {shown}")
        results.append({**drawn, "validation_loss": loss})
        if loss is not None and loss < least:
            best, least = learner, loss
        del learner
        gc.collect()  # Keras models are cyclic, and each trial's may be a gigabyte
    if best is None:
        raise GeoglotError("every trial diverged; run more, or fix learning_rate with --set")
    best.model = best.model.with_manifest(
        training=best.model.manifest.training | {"trials": results}
    )
    return best
