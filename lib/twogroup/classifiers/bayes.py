"""The Bayes rule for a known population."""

from dataclasses import dataclass

from twogroup.arrays import Flags, Floats
from twogroup.sources.populations import ConditionalPopulation, Population
from .base import LogOddsClassifier, Priors, log_prior_odds


@dataclass(eq=False, repr=False)
class BayesRule(LogOddsClassifier):
    """The rule with the least error: its score is ln(π₂/π₁) + ln f₂(x) − ln f₁(x).

    It takes only the labels from the sample: the first in order is group 1.

    Parameters
    ----------
    population : Population or ConditionalPopulation, optional
        The densities f₁ and f₂. In a study, the default is each cell's population.
    priors : dict or pair of floats, optional
        π₁ and π₂, by label or in order. The default is the population's.

    Examples
    --------
    >>> from twogroup import Normal, Population
    >>> population = Population(Normal([0], [[1]]), Normal([2], [[1]]))
    >>> rule = BayesRule(population).fit([[0], [2]], ["a", "b"])
    >>> rule.predict([[0.9], [1.1]]).tolist()
    ['a', 'b']
    """

    population: Population | ConditionalPopulation | None = None
    priors: Priors = None

    def learn(self, X: Floats, t: Flags) -> None:
        if not isinstance(self.population, Population | ConditionalPopulation):
            raise ValueError(f"BayesRule needs a Population; got {self.population!r}.")
        self.population_ = self.population
        self.population_.check_rows(X)
        priors = self.population.priors if self.priors is None else self.priors
        self.log_prior_odds_ = log_prior_odds(priors, t, self.classes_)

    def discriminant(self, X: Floats) -> Floats:
        return self.log_prior_odds_ + self.population_.log_density_ratio(X)
