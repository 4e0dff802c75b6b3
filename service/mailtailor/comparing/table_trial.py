"""The library's learners on a table of numbers."""

from collections.abc import Collection

from sklearn.preprocessing import StandardScaler

from mailtailor.comparing.cost import Size
from mailtailor.comparing.estimators import RECIPES, margins_of, select_features, train
from mailtailor.comparing.folds import Fold
from mailtailor.comparing.plan import Plan
from mailtailor.comparing.table import Table
from mailtailor.comparing.trial import Outcome, Trial
from mailtailor.errors import Invalid


class TableTrial(Trial):
    """Supervised methods see every training label; the others only some of the positives'."""

    class_names = ("positive", "negative")
    methods = RECIPES
    default_labelled = 0.3

    def __init__(self, table: Table) -> None:
        self.X, self.truth = table.X, table.positive
        rows, columns = self.X.shape
        self.size = Size(rows, columns, self.X.size)
        self.default_keep = max(1, columns // 2)

    def params_of(self, method: str, plan: Plan) -> Collection[str]:
        return RECIPES[method].params

    def labels_of(self, method: str, labelled: float) -> str:
        return "all" if RECIPES[method].supervised else f"{100 * labelled:g}% of pos."

    def run(self, method: str, fold: Fold, plan: Plan) -> Outcome:
        recipe = RECIPES[method]
        y = self.truth[fold.train] & (recipe.supervised | fold.visible)
        if not y.any():
            raise Invalid(f"{method} needs some labelled positives: set --labelled above 0.")
        scaler = StandardScaler()
        X = scaler.fit_transform(self.X[fold.train])
        kept = select_features(X, y, plan.keep or self.default_keep, plan)
        learner, setting = train(recipe, X[:, kept], y, plan)
        margins = margins_of(learner, scaler.transform(self.X[fold.test])[:, kept])
        return Outcome(margins, margins > 0, setting)
