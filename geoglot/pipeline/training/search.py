"""Random search (Bergstra and Bengio 2012), as Izbicki et al. tune their baselines."""

import dataclasses
import gc
import os

from scipy.stats import loguniform
from sklearn.model_selection import ParameterSampler

from geoglot.errors import GeoglotError
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.progress import log
from geoglot.pipeline.training.checkpoints import Checkpoints
from geoglot.pipeline.training.fit import FEWEST_VALIDATION_POSTS
from geoglot.pipeline.training.learner import Learner
from geoglot.pipeline.training.stopping import DivergedError
from geoglot.pipeline.training.train import Run

# The paper's ranges all reach 1, but a trial with a penalty above 10⁻⁴ is wasted.
RANGES = {"learning_rate": (1e-4, 1.0), "l1": (1e-9, 1e-4), "l2": (1e-9, 1e-4)}


def search(run: Run, dataset: Dataset, trials: int, logs: str, checkpoints: Checkpoints) -> Learner:
    """The trial with the least validation loss. A setting that `run` gives is not searched."""
    space = {name: loguniform(*RANGES[name]) for name in RANGES if name not in run.settings}
    if trials < 1 or not space:
        raise GeoglotError(
            f"nothing to search; leave {' or '.join(RANGES)} unset, with 1 trial or more"
        )
    if dataset.posts("validation") < 2 * FEWEST_VALIDATION_POSTS:
        raise GeoglotError("too few validation posts to compare trials on; add posts")

    draws = [
        {name: float(f"{value:.3g}") for name, value in drawn.items()}
        for drawn in ParameterSampler(space, trials, random_state=run.seed)
    ]
    names = [f"trial-{number:02d}" for number in range(1, trials + 1)]

    def trained(number: int) -> Learner:
        settings = {**run.settings, **draws[number]}
        trial = dataclasses.replace(run, settings=settings, progress=False)
        return trial.train(
            dataset, os.path.join(logs, names[number]), checkpoints.within(names[number])
        )

    losses, best = checkpoints.progress.trial_losses, None
    for number in range(len(losses), trials):
        try:
            learner = trained(number)
            history = learner.model.manifest.training["history"]["val_loss"]
            losses.append(min((loss for loss in history if loss is not None), default=None))
        except DivergedError:
            learner = None
            losses.append(None)
        shown = "not finite" if losses[-1] is None else f"{losses[-1]:.4f}"
        log.info(f"Trial {number + 1} of {trials}: {draws[number]}, validation loss {shown}")
        if _least(losses) == number:
            best = learner
        del learner
        gc.collect()  # Keras models are cyclic, and each trial's may be a gigabyte
        checkpoints.save()
        for beaten in set(range(number + 1)) - {_least(losses)}:
            checkpoints.discard(names[beaten])
    if (winner := _least(losses)) is None:
        raise GeoglotError("every trial diverged; run more, or fix learning_rate with --set")
    best = best or trained(winner)  # which ran before a kill
    results = [{**x, "validation_loss": loss} for x, loss in zip(draws, losses, strict=True)]
    best.model = best.model.with_manifest(
        training=best.model.manifest.training | {"trials": results}
    )
    return best


def _least(losses: list[float | None]) -> int | None:
    finite = [(loss, number) for number, loss in enumerate(losses) if loss is not None]
    return min(finite)[1] if finite else None
