"""The distribution of one group: ours, SciPy's, a mixture, or any of the user's."""

import copyreg
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.linalg import solve_triangular
from scipy.special import logsumexp, ndtri

from twogroup.arrays import Floats
from twogroup.checks import check_shares
from twogroup.kernels.scaling import affine, shifted_exp

TRIAL_ROWS = 32
_NEWER_DISCRETE = stats.Binomial.__base__  # SciPy does not export it.

# A copy or a pickle of SciPy's Normal begins with a bare `Normal.__new__`, which makes
# the standard normal. The oldest protocol does not call it.
copyreg.pickle(stats.Normal, lambda normal: normal.__reduce_ex__(1))


class Distribution(ABC):
    """The distribution of one group. Arrays have a row per observation.

    One of your own needs only `sample` and `log_density`, and need not be a subclass.
    """

    def __init_subclass__(cls) -> None:
        # A parent's map from the cube would not give the rows that this class draws.
        if "sample" in vars(cls) and "from_uniform" not in vars(cls):
            cls.from_uniform = Distribution.from_uniform  # type: ignore[method-assign]

    @abstractmethod
    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        """Draw an array of `n` rows, with random numbers from `rng` alone."""

    @abstractmethod
    def log_density(self, X: Floats) -> Floats:
        """Return ln f(x) for each row: −∞ outside the support."""

    def from_uniform(self, U: Floats) -> Floats:
        """Map uniform rows of the unit cube to rows with this distribution.

        Optional: it makes an integrated Bayes rate more precise.
        """
        raise NotImplementedError

    def __repr__(self) -> str:
        shown = (
            f"{name}={value.round(4).tolist()}"
            if isinstance(value, np.ndarray)
            else f"{name}={value!r}"
            for name, value in vars(self).items()
            if name != "p" and not name.startswith("_")
        )
        return f"{type(self).__name__}({', '.join(shown)})"


class Normal(Distribution):
    """The multivariate normal distribution.

    Examples
    --------
    >>> Normal([0, 0], [[1, 0], [0, 1]]).sample(3, np.random.default_rng(0)).shape
    (3, 2)
    """

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self.mean = _vector("mean", mean)
        self.p = len(self.mean)
        self.covariance = S = np.array(covariance, dtype=float)
        square = S.shape == (self.p, self.p) and np.isfinite(S).all()
        if not (square and np.allclose(S, S.T, atol=1e-12 * np.abs(S).max())):
            raise ValueError(
                f"covariance must be a finite, symmetric {self.p} × {self.p} matrix."
            )
        try:
            self._root = np.linalg.cholesky(S)
        except np.linalg.LinAlgError:
            raise ValueError("covariance must be positive definite.") from None

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        return self.from_normal(rng.standard_normal((n, self.p)))

    def from_normal(self, Z: Floats) -> Floats:
        """Map standard normal rows to rows with this distribution."""
        if Z.shape[1:] != (self.p,):
            raise ValueError(f"Give {self.p} columns; the shape is {Z.shape}.")
        return affine(Z, self._root, self.mean)

    def log_density(self, X: Floats) -> Floats:
        Z = solve_triangular(self._root, (X - self.mean).T, lower=True)
        log_volume = np.log(np.sqrt(2 * np.pi) * self._root.diagonal()).sum()
        return -0.5 * (Z**2).sum(axis=0) - log_volume

    def from_uniform(self, U: Floats) -> Floats:
        return self.from_normal(ndtri(np.asarray(U, float)))


class Exponential(Distribution):
    """Independent exponential variables with the given means."""

    def __init__(self, mean: ArrayLike) -> None:
        self.mean = _vector("mean", mean, positive=True)
        self.p = len(self.mean)

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        return (self.mean[:, None] * rng.standard_exponential((self.p, n))).T

    def log_density(self, X: Floats) -> Floats:
        inside = -(X / self.mean + np.log(self.mean)).sum(axis=1)
        return np.where((X >= 0).all(axis=1), inside, -np.inf)

    def from_uniform(self, U: Floats) -> Floats:
        return -self.mean * np.log1p(-U)


class Lognormal(Distribution):
    """The distribution of offset + exp(Y), where Y is normal.

    Parameters
    ----------
    log_mean, log_covariance : array-like
        The mean and covariance of Y.
    offset : array-like, optional
        The lower end of each variable; 0 by default.
    """

    def __init__(
        self,
        log_mean: ArrayLike,
        log_covariance: ArrayLike,
        offset: ArrayLike | None = None,
    ) -> None:
        self._log = log = Normal(log_mean, log_covariance)
        self.log_mean, self.log_covariance, self.p = log.mean, log.covariance, log.p
        self.offset = _vector("offset", np.zeros(log.p) if offset is None else offset)
        if len(self.offset) != self.p:
            raise ValueError(f"offset must have {self.p} values, as log_mean does.")

    @classmethod
    def with_moments(cls, mean: ArrayLike, variance: ArrayLike) -> Lognormal:
        """Return independent copies of exp(Z), scaled and shifted to these moments.

        Z is standard normal, so exp(Z) has mean √e and variance e(e − 1).

        Examples
        --------
        >>> Lognormal.with_moments(mean=[0], variance=[1]).offset.round(3)
        array([-0.763])
        """
        means = _vector("mean", mean)
        variances = _vector("variance", variance, positive=True)
        if len(means) != len(variances):
            raise ValueError("mean and variance must have the same number of values.")
        scale = np.sqrt(variances / (np.e * (np.e - 1)))
        logs = [math.log(s) for s in scale]  # NumPy's rounds by processor.
        return cls(logs, np.eye(len(scale)), means - scale * np.sqrt(np.e))

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        return self.from_normal(rng.standard_normal((n, self.p)))

    def from_normal(self, Z: Floats) -> Floats:
        return shifted_exp(self._log.from_normal(Z), self.offset)

    def log_density(self, X: Floats) -> Floats:
        above = X - self.offset
        Y = np.log(np.where(above > 0, above, 1))
        inside = self._log.log_density(Y) - Y.sum(axis=1)
        return np.where((above > 0).all(axis=1), inside, -np.inf)

    def from_uniform(self, U: Floats) -> Floats:
        return shifted_exp(self._log.from_uniform(U), self.offset)


_OURS = Normal, Lognormal, Exponential


def _vector(name: str, values: ArrayLike, positive: bool = False) -> Floats:
    vector = np.array(values, dtype=float)
    valid = np.isfinite(vector) & ((vector > 0) | (not positive))
    if vector.ndim != 1 or vector.size == 0 or not valid.all():
        kind = "positive" if positive else "finite"
        raise ValueError(f"{name} must be a list of {kind} numbers; got {values!r}.")
    return vector


class SciPyDistribution(Distribution):
    """A SciPy distribution. A univariate one gives a column per parameter value."""

    def __init__(self, frozen: Any) -> None:
        self.frozen = frozen
        self._univariate = hasattr(frozen, "support")
        self._columns = np.shape(frozen.support()[0]) if self._univariate else ()
        # The newer classes have both functions, whichever kind they are.
        self._discrete = hasattr(frozen, "logpmf") and (
            not hasattr(frozen, "logpdf") or isinstance(frozen, _NEWER_DISCRETE)
        )

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        if hasattr(self.frozen, "rvs"):
            size = (n, *self._columns) if self._columns else n
            rows = self.frozen.rvs(size=size, random_state=rng)
        else:  # The newer classes, such as scipy.stats.Normal.
            rows = self.frozen.sample(n, rng=rng)
        return np.reshape(rows, (n, -1)).astype(float)

    def log_density(self, X: Floats) -> Floats:
        log_f = self.frozen.logpmf if self._discrete else self.frozen.logpdf
        return np.reshape(log_f(X), (len(X), -1)).sum(axis=1)

    def from_uniform(self, U: Floats) -> Floats:
        if not self._univariate:
            raise NotImplementedError
        return (getattr(self.frozen, "ppf", None) or self.frozen.icdf)(U)


def adopt(group: Any) -> tuple[Distribution, int]:
    """Return `group` as a distribution, and its number of variables.

    A few trial draws show whether it takes its random numbers from `rng` alone. If not,
    replications could repeat each other unseen.
    """
    if type(group) in _OURS:
        return group, group.p
    if {"logpdf", "logpmf"} & {*dir(group)} and {"rvs", "sample"} & {*dir(group)}:
        try:
            group = SciPyDistribution(group)
        except TypeError:
            raise ValueError("Give SciPy's distribution its parameters.") from None
    usable = hasattr(group, "sample") and hasattr(group, "log_density")
    if not usable or isinstance(group, type):
        raise ValueError(
            "A group must be a distribution: one of ours such as Normal, a frozen one "
            f"of SciPy's, or any with sample and log_density; got {type(group)}."
        )
    rows, again, others = (
        np.array(group.sample(TRIAL_ROWS, np.random.default_rng(seed)))
        for seed in (0, 0, 1)
    )
    if rows.ndim != 2 or len(rows) != TRIAL_ROWS:
        raise ValueError(
            f"{group!r} must draw arrays of shape (n, variables); asked for "
            f"{TRIAL_ROWS} rows, it gave {rows.shape}."
        )
    repeats = np.array_equal(rows, others) and (rows != rows[0]).any()
    if repeats or not np.array_equal(rows, again, equal_nan=True):
        raise ValueError(
            f"{group!r} must take all its random numbers from the rng that sample is "
            "given, or a study's samples could repeat."
        )
    return group, rows.shape[1]


class Mixture(Distribution):
    """Each row comes from one of `components`, chosen with probabilities `weights`.

    Parameters
    ----------
    components : list of distributions
        Of any kind that a `Population` takes.
    weights : list of floats, optional
        Positive, with a sum of 1. Equal by default.

    Examples
    --------
    >>> from scipy.stats import norm
    >>> outliers = Mixture([norm(0, 1), norm(0, 10)], weights=[0.9, 0.1])
    >>> outliers.sample(3, np.random.default_rng(0)).shape
    (3, 1)
    """

    def __init__(
        self, components: Sequence[Any], weights: Sequence[float] | None = None
    ) -> None:
        if not (isinstance(components, Sequence) and components):
            raise ValueError("components must be a list of distributions.")
        self.components, widths = zip(*map(adopt, components), strict=True)
        if len(set(widths)) > 1:
            raise ValueError(f"The components have {widths} variables; use one number.")
        self.p, count = widths[0], len(widths)
        shares = [1 / count] * count if weights is None else weights
        self.weights = check_shares("weights", shares, count)

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        X = np.empty((n, self.p))
        chosen = rng.choice(len(self.weights), n, p=self.weights)
        for k in np.unique(chosen):
            X[chosen == k] = self.components[k].sample(int((chosen == k).sum()), rng)
        return X

    def log_density(self, X: Floats) -> Floats:
        logs = np.column_stack([c.log_density(X.copy()) for c in self.components])
        return logsumexp(logs + np.log(self.weights), axis=1)


def discreteness(group: Any) -> set[bool]:
    """Give True if a part of `group` is known to have masses, and False a density."""
    if isinstance(group, Mixture):
        return {*discreteness(component) for component in group.components}
    if isinstance(group, SciPyDistribution):
        return {group._discrete}
    return {False} if type(group) in _OURS else set()
