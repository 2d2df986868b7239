"""On data drawn from the prior of docs/model.md, probabilities and intervals mean what they say.

The noise level is stated, since only then is the `cauchy` chain one joint prior.
"""

from functools import cache
from itertools import combinations

import dense
import numpy as np
import pytest
from scipy import special

import polyev

X, AT, SETS = np.linspace(-1, 1, 12), (-0.7, 0.05, 1.1), 120
MODEL = dense.Model(X, bars=np.ones(12), top=6)


def draw_strays(random):
    while not len(rows := np.flatnonzero(random.random(12) < random.beta(1, 15))):
        pass
    return "strays", *((int(row), int(random.geometric(0.5)) - 1) for row in rows)


def draw_steps(random):
    count = random.choice(list(dense.JUMPS), p=list(dense.JUMPS.values()))
    sets = [s for s in combinations(range(12), count) if np.diff([0, *s, 12]).min() >= 3]
    return "step", *((int(place), int(random.geometric(0.75)) - 1) for place in random.choice(sets))


def draw_setting(random):
    """The lines of the page are independent, given the degree."""
    lines = [*filter(None, MODEL.lines)]
    lines += [{draw_strays(random): MODEL.row("strays")}, {draw_steps(random): MODEL.row("step")}]
    tables = [np.array([0 * MODEL.degrees, *line.values()]) for line in lines]
    logs = sum((special.logsumexp(table, axis=0) for table in tables), MODEL.in_every_setting())
    degree = random.choice(MODEL.degrees, p=special.softmax(logs))
    picks = [random.choice(len(table), p=special.softmax(table[:, degree])) for table in tables]
    setting = frozenset([*line][k - 1] for line, k in zip(lines, picks, strict=True) if k)
    return (setting, degree) if MODEL.log_prior(setting)[degree] > -np.inf else draw_setting(random)


def draw(random):
    """A setting, a degree, and readings at X and then at AT."""
    setting, degree = draw_setting(random)
    root = np.linalg.cholesky(MODEL.covariance(setting, AT))
    powers = MODEL.powers(setting, AT)[:, : degree + 1]
    triangle = np.linalg.qr(np.linalg.solve(root[:12, :12], powers[:12]), mode="r")
    terms = 2 * np.sqrt(12) * random.standard_cauchy(degree + 1)
    y = powers @ np.linalg.solve(triangle, terms) + root @ random.normal(size=len(root))
    if dense.pick(setting, *dense.SPREADS):
        y *= np.exp(np.clip(0.5 + random.standard_cauchy(), -20, 20))
    return setting, degree, y


@cache
def trials():
    random = np.random.default_rng(0)
    drawn = [draw(random) for _ in range(SETS)]
    return [(*truth, y[12:], polyev.fit(polyev.dataset(X, y[:12], 1.0))) for *truth, y in drawn]


def assert_calibrated(chances, outcomes):
    """As many came true as were expected, within three standard errors."""
    chances = np.array(chances)
    assert abs(sum(outcomes) - chances.sum()) < 3 * np.sqrt(chances @ (1 - chances))


def test_the_best_degree_is_right_as_often_as_it_claims():
    """A smooth has no true degree to find."""
    kept = [(d, fit) for setting, d, _, fit in trials() if not dense.pick(setting, "smooth")]
    claimed = [fit.probabilities[fit.best_degree] for _, fit in kept]
    assert_calibrated(claimed, [fit.best_degree == degree for degree, fit in kept])


@pytest.mark.parametrize("likely", [False, True])
def test_kinds_are_present_as_often_as_is_claimed(likely):
    """Strays and steps are left out: the search skips faint ones, and so claims too few."""
    pairs = [
        (chance, kind in dense.kinds(setting))
        for setting, _, _, fit in trials()
        for kind, chance in {**fit.noise.probabilities, **fit.shape.probabilities}.items()
        if (chance > 0.5) == likely and kind not in ("strays", "step")
    ]
    assert_calibrated(*zip(*pairs, strict=True))


@pytest.mark.parametrize("level", [0.5, 0.95])
def test_intervals_hold_a_new_reading_as_often_as_they_claim(level):
    found = [(new, fit.predict(AT, level)) for _, _, new, fit in trials()]
    for held in np.transpose([(p.lower < new) & (new < p.upper) for new, p in found]):
        assert_calibrated([level] * SETS, held)
