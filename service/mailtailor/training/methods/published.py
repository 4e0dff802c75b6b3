"""TPN2 as published: it must be told the share of spam."""

from dataclasses import asdict

from pydantic import Field

from mailtailor.training.methods.inputs import Background, Learned, Mailbox, Progress
from mailtailor.training.methods.params import NoParams
from mailtailor.training.methods.thresholds import with_fixed_thresholds
from tpn2 import TPN2


class TPN2Params(NoParams):
    w: float = Field(TPN2().w, gt=0, le=1000, description="Weight of the user's own mail.")
    p: float = Field(TPN2().p, gt=0, lt=1, description="Share of spam in the mailboxes.")


def learn_tpn2(
    background: Background, mailbox: Mailbox, params: TPN2Params, progress: Progress
) -> Learned:
    data = background.training_set(mailbox)
    progress("tpn2", 0.2)
    fitted = TPN2(w=params.w, p=params.p, random_state=0)
    fitted.fit(data.X, data.y, groups=data.groups, user=mailbox.user)
    return Learned(
        with_fixed_thresholds(data.columns, fitted.coef_, fitted.intercept_, fitted.scale_),
        stages=[asdict(stage) for stage in fitted.stages_],
    )
