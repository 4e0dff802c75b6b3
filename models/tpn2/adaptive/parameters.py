"""The statistical constants of the adaptive method. docs/adaptive.md has the equations."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """Margins are those of least squares, where ham gathers at -1 and spam at +1.

    Whatever comes in pairs is ham first, then spam. A weight of 1 is that of one public message.
    """

    # Word scales: idf^a * (|log-count ratio| + ratio_floor)^b.
    ratio_floor: float = 0.2  # a neutral word may yet matter in the company of others
    personal_idf_power: float = 2.3  # names and jargon mark a user's ham better than common words
    everywhere: float = 0.8  # a word in this share of a mailbox is in its spam too, like a footer

    # Evidence: the base model, and the correction that a mailbox makes to it.
    evidence_alpha: float = 0.6
    embedding_weight: float = 0.15  # of a word's meaning, beside 1 for the word itself
    spam_word_scale: float = 0.7  # below 1, so that evidence of spam is spread over more words
    padding: float = 300.0  # added to a squared length, about 8 words: a few words prove little
    own_spam_weight: float = 6.0  # of a sure guess in the correction
    spam_target: float = 2.8  # above 1, so that later spam of the same kind passes the threshold
    lifted_spam_cap: float = 600  # the most that all that spam may weigh together
    pool_lift: float = 0.6  # the part of the way to it that pooled spam is lifted

    # The graph.
    neighbours: int = 12  # with fewer, a campaign is linked only to itself
    same_cluster: float = 0.3  # the cosine from which two messages are of one thread or campaign
    smoothing: float = 0.7  # the part of a score that comes from the neighbours
    anchor_score: float = 0.1  # of known spam in the graph; low, as ham may be near it too
    label_reach: float = 0.98  # the chance that a walk in search of a label takes another step
    overruled: float = 0.4  # the share of walks that must end at a correction for it to carry over

    # Pseudo-labels.
    first_alpha: float = 2.0  # strong, since the mailbox is unlike the known mail
    rounds: int = 6  # the scores have settled by then
    # Naive Bayes mixes the mailbox's word counts into the known mail's. Ham is personal and spam is
    # much alike, so a doubtful cluster drifts to ham, which is the cheaper mistake.
    own_share: tuple[float, float] = (0.98, 0.65)  # at most
    own_half_at: tuple[float, float] = (30, 150)  # the messages at which it is half of that
    prior_count: float = 9  # a word must be seen about this often to lean far to either side
    few_known: float = 300  # a class of this many known messages is half as reliable as a large one
    softness: float = 0.05  # how far from 0 a score is still in doubt
    prior_weight: float = 0.04  # of the log-odds of spam, in a mailbox that is mostly spam
    sure_spam: float = 0.25  # the score from which a guess of spam has its full weight
    sure_ham: float = 1.2  # the same for ham, in median ham scores, if the known mail is unreliable
    cluster_power: float = 0.6  # a cluster of n weighs n^0.4: one thread is not all of a user's ham
    label_weight: float = 3.0  # in sure guesses

    # The personal model.
    known_ham_weight: float = 5  # in all: what others want says little about what this user wants
    own_ham_weight: float = 0.5  # each: the spam that was missed is among it

    # A large cluster that is only weakly ham may be an unknown campaign, and is not learnt.
    campaign_size: int = 20
    weak_ham: float = 0.6  # in median ham scores

    # Thresholds.
    # The first two are exceeded by under 0.5% of ham from sources that training never saw.
    base_excess: float = 0.5  # over the base model's intercept, where unknown mail lies
    evidence_threshold: float = 0.315
    tail: float = 0.13  # the rise in either that divides that share by e
    correction_noise: float = 1.5  # standard deviations of the correction on public ham, added
    # The usual personal threshold stays between these. A lower one gains no spam and spoils the
    # ranking; a higher one comes from spam that was missed, and lets the rest pass as well.
    personal_bounds: tuple[float, float] = (0.55, 0.9)
    risk_width: float = 0.25  # how far below the threshold a base margin still puts ham at risk
    leak: float = 0.2  # the slope of a margin where evidence is lacking
    support: float = 0.2  # the share of spare evidence that is added to the personal margin
    unsure_width: float = 0.25  # the margin of the default threshold; below 0 is ham
    bandwidth: float = 0.04  # blurs the held-out margins, to extend the tail past the few in it

    # Falling back to the base model.
    fewest_ham: int = 10  # of fewer, too many may be spam that was missed
    enough_labels: int = 3  # of each class; the user has then shown which side is which
    overturned: float = 1 / 3  # of the guessed ham, that the known mail may take for spam
    # The guessed ham is spam too if its median held-out and base margins are above these.
    like_spam: float = 0.55
    plain_ham: float = -0.35

    # The pool.
    pool_weight: float = 4.0  # of a sure guess: it is of today, and of the same server
    pool_spam_cap: float = 600  # the weight of one mailbox's spam, so that a flood counts as a user
    marker_ratio: float = 10  # a word marks a user's ham if it is this much commoner than in spam
    marked_share: float = 0.025  # the share of such words at which pooled spam has lost its weight


DEFAULTS = Parameters()
