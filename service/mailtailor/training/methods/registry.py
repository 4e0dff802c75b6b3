"""The methods that a training can name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from mailtailor.training.methods import positive_only
from mailtailor.training.methods.adaptive import learn_adaptive
from mailtailor.training.methods.base import base_model, learn_base
from mailtailor.training.methods.baselines import learn_nbm, learn_svm
from mailtailor.training.methods.inputs import Background, Learned, Mailbox, Progress
from mailtailor.training.methods.params import NoParams
from mailtailor.training.methods.published import TPN2Params, learn_tpn2

DEFAULT_METHOD = "adaptive"


@dataclass(frozen=True)
class Method:
    description: str
    learn: Callable[[Background, Mailbox, Any, Progress], Learned]
    params: type[NoParams] = NoParams
    fewest_messages: int = 0  # below this, a mailbox gets the base model
    adapts: bool = True  # or it learns from public mail alone


METHODS = {
    "adaptive": Method(
        "Finds each mailbox's share of spam and sets its thresholds. Needs no labels.",
        learn_adaptive,
    ),
    "tpn2": Method(
        "Naive Bayes, iterated positive naive Bayes, then PEBL. Needs the share of spam, p.",
        learn_tpn2,
        TPN2Params,
        fewest_messages=20,
    ),
    "s-em": Method(
        "Learns from known spam and the mailbox: spies find its reliable ham, then naive Bayes "
        "with EM labels the rest.",
        positive_only.learn_spy_em,
        positive_only.SpyEMParams,
        fewest_messages=20,
    ),
    "roc-svm": Method(
        "Learns from known spam and the mailbox: Rocchio finds its reliable ham, then one SVM "
        "after another finds more.",
        positive_only.learn_rocchio_svm,
        positive_only.RocchioSVMParams,
        fewest_messages=20,
    ),
    "biased-svm": Method(
        "An SVM that takes the whole mailbox as ham, at a low cost for each error.",
        positive_only.learn_biased_svm,
        positive_only.BiasedSVMParams,
        fewest_messages=20,
    ),
    "base": Method(
        "The base model: words and their meanings, from public mail alone.",
        learn_base,
        adapts=False,
    ),
    "svm": Method("A linear SVM on public mail alone.", learn_svm, adapts=False),
    "nbm": Method("Multinomial naive Bayes on public mail alone.", learn_nbm, adapts=False),
}


def learn(
    name: str,
    params: Mapping[str, Any],
    background: Background,
    mailbox: Mailbox,
    progress: Progress = lambda stage, done: None,
) -> Learned:
    method = METHODS[name]
    if len(mailbox.bags) < method.fewest_messages:
        warning = "Too little mail to adapt; using the base model."
        return Learned(base_model(background.public), warning=warning)
    return method.learn(background, mailbox, method.params(**params), progress)
