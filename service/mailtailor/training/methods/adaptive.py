"""The default method, which is told nothing about the user's share of spam."""

from dataclasses import asdict

import numpy as np

from mailtailor.scoring.model import LinearModel
from mailtailor.training.methods.baselines import base_model
from mailtailor.training.methods.inputs import Background, Learned, Mailbox, Progress
from mailtailor.training.methods.params import NoParams
from tpn2 import Adaptive
from tpn2.adaptive import HAM_LOSSES


def learn_adaptive(
    background: Background, mailbox: Mailbox, _: NoParams, progress: Progress
) -> Learned:
    progress("pool", 0)
    data = background.training_set(mailbox, guessed=True)
    progress("adaptive", 0.3)
    fitted = Adaptive(random_state=0)
    fitted.fit(data.X, data.y, data.weight, groups=data.groups, user=mailbox.user)
    if not fitted.adapted_:
        return Learned(base_model(background), warning=fitted.warning_)
    model = LinearModel(
        features=data.columns,
        weights=fitted.coef_[0].astype(np.float32),
        scales=fitted.scale_.astype(np.float32),
        unknown_scale=0.0,
        intercept=float(fitted.intercept_[0]),
        ham_below=0.0,
        ham_losses=HAM_LOSSES,
        ham_margins=fitted.threshold(HAM_LOSSES),
        shrinks_unknown=True,
    )
    stages = [asdict(stage) for stage in fitted.stages_]
    return Learned(model.pruned(), fitted.spam_share_, fitted.warning_, stages)
