"""The default method, which is told nothing about the user's share of spam."""

from dataclasses import asdict, replace

import numpy as np

from mailtailor.scoring.model import AdaptedModel, LinearModel, Thresholds
from mailtailor.training.methods.base import base_model, by_column, by_feature
from mailtailor.training.methods.inputs import (
    PUBLIC,
    UNLABELLED,
    Background,
    Learned,
    Mailbox,
    Progress,
)
from mailtailor.training.methods.params import NoParams
from tpn2 import Adaptive
from tpn2.adaptive import HAM_LOSSES

# These keep a stored model under 200 KB.
PERSONAL_FEATURES, CORRECTION_FEATURES = 28_000, 12_000


def learn_adaptive(
    background: Background, mailbox: Mailbox, _: NoParams, progress: Progress
) -> Learned:
    progress("pool", 0)
    base, p = base_model(background.public), background.public.parameters
    mailbox = _without_doubtful_filing(mailbox, base, p.plain_ham)
    data = background.training_set(mailbox, guessed=True)
    progress("adaptive", 0.3)
    fitted = Adaptive(random_state=0, parameters=p).fit(
        data.X,
        data.y,
        data.weight,
        groups=data.groups,
        user=mailbox.user,
        base=by_column(base.linear, data.columns),
        pooled=data.groups != PUBLIC,
        sent=np.append(np.zeros(len(data.y) - len(mailbox.sent), bool), mailbox.sent),
    )
    if not fitted.adapted_:
        return Learned(base, warning=fitted.warning_)
    # A weight matters as often as its word comes.
    importance = np.sqrt(data.X.sum(axis=0))
    personal, correction = (
        by_feature(part, data.columns).pruned(most, importance[part.scale > 0])
        for part, most in (
            (fitted.personal_, PERSONAL_FEATURES),
            (fitted.correction_, CORRECTION_FEATURES),
        )
    )
    thresholds = Thresholds(0, HAM_LOSSES, fitted.threshold(HAM_LOSSES))
    model = AdaptedModel(
        personal, correction, base.linear, p.leak, fitted.support_, p.unsure_width, thresholds
    )
    stages = [asdict(stage) for stage in fitted.stages_]
    return Learned(model, fitted.spam_share_, fitted.warning_, stages)


def _without_doubtful_filing(mailbox: Mailbox, base: LinearModel, plain_ham: float) -> Mailbox:
    """What a filter put into Junk is no spam to learn from if it reads like ham."""
    filed = np.flatnonzero(mailbox.by_filter)
    labels = mailbox.labels.copy()
    labels[filed[base.margins([mailbox.bags[row] for row in filed.tolist()]) < plain_ham]] = (
        UNLABELLED
    )
    return replace(mailbox, labels=labels)
