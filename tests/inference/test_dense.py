"""polyev against the dense Gaussians of tests/dense.py, which follow docs/model.md alone.

Given the settings that polyev's search scored, every number must match closely. The oracle then
enumerates settings for itself, which shows what the search loses by skipping the rest.
"""

from dataclasses import replace
from functools import cache, cached_property

import dense
import numpy as np
import oracles
import pytest
from scipy import special
from scipy.signal import lfilter

import polyev
from polyev.inference import mixture
from polyev.noise.serial import RandomWalk


def normal(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def even(n):
    return np.linspace(-1, 1, n)


DILUTION = np.repeat([0.0, 1, 3, 10, 30, 100], 2)
MONTHS = 2001 + np.arange(30) / 12
YEARS = 1991.0 + np.arange(15)
SKEWED = np.array([1, 1.3, 1.5, 1.9, 2.2, 2.4, 2.9, 3.1, 3.6, 4.4, 5.1, 6.5, 9, 14])
FAR = np.array([-5.0, -4, -3, -2, -1, 0, 1, 2, 3, 20])
BARS = np.tile([0.1, 0.2, 0.15], 4)

# x, y, and what else the model is told.
DESIGNS = {
    "even x": (even(20), even(20) + 0.3 * even(20) ** 2 + 0.1 * normal(20, 1), {}),
    "half clean": (even(15), 3 * even(15) + 0.1 * normal(15) * np.exp(0.7 * even(15)), {}),
    "dilution": (
        DILUTION,
        2 + DILUTION + (0.3 + 0.04 * DILUTION) * (normal(12) + normal(6, 1).repeat(2)),
        {},
    ),
    "assay": (DILUTION, DILUTION / (DILUTION + 12) + 0.01 * normal(12), {}),
    "calendar": (
        MONTHS,
        0.5 * MONTHS + np.sin(2 * np.pi * MONTHS) + 0.5 * normal(30),
        {"time": True, "calendar": (1.0,)},
    ),
    "period": (even(15), np.cos(3.5 * np.pi * even(15)) + 0.4 * normal(15), {"stated": (4 / 7,)}),
    "error bars": (even(12), even(12) + 1.6 * BARS * normal(12, 2), {"bars": BARS}),
    "replicates with error bars": (
        even(4).repeat(3),
        even(4).repeat(3) + BARS * normal(12) + 0.3 * normal(4, 1).repeat(3),
        {"bars": BARS},
    ),
    "unknown period": (even(24), np.sin(16 * even(24)) + 0.6 * normal(24, 1), {}),
    "step": (even(15), (even(15) > 0.2) + 0.15 * normal(15), {}),
    "strays": (even(14), even(14) + 0.1 * normal(14) + np.eye(14)[[3, 9]].T @ [0.7, -3], {}),
    "typo in x": (FAR, np.minimum(FAR, 4) + 0.1 * normal(10), {}),
    "gross typo in x": (np.append(FAR[:-1], 300), FAR.clip(max=4) + 0.1 * normal(10), {}),
    "smooth": (even(15), np.tanh(4 * even(15)) + 0.05 * normal(15), {}),
    "observed": (SKEWED, np.log(SKEWED) + 0.1 * normal(14), {}),
    "drift": (even(40), even(40) + lfilter([0.2], [1, -0.8], normal(40, 3)), {}),
    "walk in time": (YEARS, np.cumsum(normal(15, 4)), {"time": True}),
}
# Across the gap of a gross typo most degrees are loose, and the oracle does not leave them out.
PREDICTED = [name for name in DESIGNS if name != "gross typo in x"]
# A sharp peak of the periodogram falls between the frequencies that the oracle enumerates.
ENUMERATED = [name for name in PREDICTED if name != "unknown period"]


class Case:
    """One design, as polyev and the oracle have it."""

    def __init__(self, name):
        self.x, self.y, told = DESIGNS[name]
        names = "year" if told.get("time") else "x", "y"
        data = polyev.dataset(self.x, self.y, told.get("bars"), names=names)
        self.fit = polyev.fit(data, **({"period": told["stated"]} if "stated" in told else {}))
        rows = self.fit.weights.mixture.exploration.rows
        most = min(len(set(self.x)) - 1, len(self.x) - 3, 20)
        self.model = dense.Model(self.x, **told, top=min(most, 8))
        self.wide = dense.Model(self.x, **told, top=most)
        self.widths = {}
        self.theirs = {frozenset(map(self.translate, s)): row for s, row in rows.items()}
        self.at = np.interp([0.02, 0.37, 0.81], [0, 1], self.x[[0, -1]])
        self.at = np.append(self.at, self.x[-1] + 0.05 * np.ptp(self.x))

    def answer(self, rows):
        return dense.Answer(self.model, self.wide, self.y, rows, self.fit.degrees[-1])

    @cached_property
    def searched(self):
        """The oracle's log posteriors of the settings that polyev scored."""
        settings = list(self.theirs)
        return dict(zip(settings, self.model.log_posteriors(settings, self.y), strict=True))

    @cached_property
    def enumerated(self):
        """The log posteriors of the settings that the oracle finds for itself, and of polyev's."""
        on_grid = {s: row for s, row in self.searched.items() if not dense.pick(s, "wave")}
        return on_grid | self.model.enumerate(self.y, least=0.02)

    @property
    def missed(self):
        """The share of the probability that polyev's search did not score."""
        whole = special.logsumexp(list(self.enumerated.values()))
        return 1 - np.exp(special.logsumexp(list(self.searched.values())) - whole)

    def translate(self, term):
        """One of polyev's terms, in the page's words."""
        match type(term).__name__:
            case "Ramp":
                return "ramp", term.ratio, term.quiet < term.loud
            case "Dilution":
                return "dilution", term.power, round(np.log(self.x[-1] / term.knee) / np.log(4))
            case "Scatter":
                return "scatter", term.added
            case "Serial" | "RandomWalk" as name:
                length = round(term.length / self.model.gap, 6)
                return "serial" if name == "Serial" else "walk", length, term.white
            case "Replicates":
                return "replicates", term.ratio
            case "Strays":
                return "strays", *zip(term.rows.tolist(), term.ranks.tolist(), strict=True)
            case "LogX":
                return ("log_x",)
            case "Smooth":
                height = term.ratio / max(term.length / 0.3, 1) ** 3
                return "smooth", term.length, float(f"{height:.6g}")
            case "Sigmoid":
                k = round(np.log(self.x[-1] / term.midpoint) / np.log(2.5))
                return "smooth", k, term.steepness, term.size
            case "Steps":
                return "step", *term.steps
            case "Cycle" if not term.turns:
                return "cycle", term.period, term.size, (term.decay, term.growth, term.change)
            case "Cycle":
                # The width of a peak comes from the search, so it is read off its first term.
                wave = term.turns, term.size, (term.decay, term.growth, term.change)
                width = np.exp(term.log_weights[0] - self.model.wave_weight(*wave, 1)[0])
                return "wave", *wave, self.widths.setdefault(term.turns, width)
        raise AssertionError(f"docs/model.md has no term like {term}")

    def check(self, fit, answer, centre, ends, curve_ends):
        """Compare predictions, to these shares of the width of a new reading's 95% interval."""
        found = fit.predict(self.at)
        reading, curve, cycle = answer.predict(self.at, [0.5, 0.025, 0.975])
        width = reading[2] - reading[1]
        centres = np.array([found.mean - reading[0], found.curve - curve[0], found.cycle - cycle])
        assert np.abs(centres / width).max() < centre
        assert np.abs(([found.lower, found.upper] - reading[1:]) / width).max() < ends
        limits = [found.curve_lower, found.curve_upper]
        assert np.abs((limits - curve[1:]) / width).max() < curve_ends


case_of = cache(Case)


@pytest.fixture(params=DESIGNS)
def case(request):
    return case_of(request.param)


def chances(fit):
    return {**fit.noise.probabilities, **fit.shape.probabilities}


@pytest.mark.parametrize("known", [False, True])
def test_the_oracles_own_chain_matches_adaptive_quadrature(known):
    rss = np.array([900.0, 31, 20, 19.5])
    steps = [oracles.bayes_factor(20, k, 1, rss[k - 1], rss[k], 2, known) for k in (1, 2, 3)]
    np.testing.assert_allclose(dense.chain(20, rss, known), np.cumsum([0, *steps]), atol=1e-6)


def test_each_setting_has_the_prior_times_evidence_of_the_page(case):
    offset = case.theirs[dense.PLAIN][1] - case.searched[dense.PLAIN][1]
    for setting, expected in case.searched.items():
        # polyev sums each Bayes factor on a coarse grid, to about four decimals.
        slack = np.full(len(expected), 0.003)
        if case.model.bars is not None and dense.pick(setting, *dense.SPREADS):
            slack[3:] = 0.2  # its grid of levels suits large terms, and these are needless ones
        if ("smooth", 4, 1e7) in setting:
            slack[:] = 0.1  # a variance of 2e10 feels the ridge that keeps its algebra definite
        found = case.theirs[setting][: len(expected)] - offset
        assert np.isclose(found, expected, rtol=0, atol=slack).all(), setting


def test_a_faint_walk_among_many_rows_has_the_prior_times_evidence_of_the_page():
    """The largest white ratios have no weight among few rows."""
    x = even(700)
    y, model = x + normal(700), dense.Model(x, top=3)
    rows = polyev.fit(x, y).weights.mixture.exploration.rows
    walks = {s[0].white: row for s, row in rows.items() if [type(t) for t in s] == [RandomWalk]}
    settings = [dense.PLAIN, *({("walk", 8 * 699, white)} for white in (100, 1000))]
    plain, *expected = model.log_posteriors(settings, y)
    found = np.array([walks[100][:4], walks[1000][:4]]) - rows[()][:4]
    np.testing.assert_allclose(found, expected - plain, atol=0.003)


def test_the_designs_reach_every_term_of_the_page():
    scored = {term for name in DESIGNS for setting in case_of(name).theirs for term in setting}
    listed = {term for name in DESIGNS for term in case_of(name).model.listed}
    assert listed <= scored
    assert {"strays", "step", "wave"} <= {name for name, *_ in scored}


def test_probabilities_and_evidences_follow_from_the_settings(case):
    answer, rows = case.answer(case.searched), polyev.evidence(case.fit).degrees
    for kind, chance in chances(case.fit).items():
        assert chance == pytest.approx(answer.chance(kind), abs=1e-3), kind
    expected, log_prior = answer.degrees(), answer.log_prior()
    np.testing.assert_allclose([row.probability for row in rows], expected, atol=1e-3)
    np.testing.assert_allclose([row.log_prior for row in rows], log_prior, atol=1e-3)
    # A stand-in with under 1e-4 of the probability is not scored, which only faint degrees feel.
    gaps = [row.log_evidence for row in rows] - (dense.log(expected) - log_prior)
    assert np.ptp(gaps[expected > 0.01]) < 0.01


@pytest.mark.parametrize("name", PREDICTED)
def test_predictions_follow_from_the_settings(name, monkeypatch):
    """Without thinning, only settings of under 1e-4 are left out, on either side."""
    case = case_of(name)
    monkeypatch.setattr(mixture, "THINNED", 1e-4)
    case.check(
        replace(case.fit), case.answer(case.searched), centre=0.002, ends=0.01, curve_ends=0.01
    )


def test_the_search_mostly_holds_most_of_the_probability():
    assert np.median([case_of(name).missed for name in ENUMERATED]) < 0.2


@pytest.mark.parametrize("name", ENUMERATED)
def test_the_search_and_the_thinning_change_the_answer_little(name):
    """The limits are half as large again as the worst that these designs have shown."""
    case = case_of(name)
    answer = case.answer(case.enumerated)
    np.testing.assert_allclose(list(case.fit.probabilities.values()), answer.degrees(), atol=0.22)
    for kind, chance in chances(case.fit).items():
        assert chance == pytest.approx(answer.chance(kind), abs=0.45 if kind == "strays" else 0.22)
    case.check(case.fit, answer, centre=0.18, ends=0.15, curve_ends=0.45)


def test_the_peak_of_an_unknown_period_stands_for_the_integral_over_frequency():
    case = case_of("unknown period")
    (turns, *_), width = case.widths, 0.02
    fine = turns + np.arange(-1, 1, width)
    waves = [frozenset({("wave", each, 1, (np.inf, 0, 0), width)}) for each in fine]
    integral = special.logsumexp(case.model.log_posteriors(waves, case.y))
    peak = case.searched[frozenset({("wave", turns, 1, (np.inf, 0, 0), case.widths[turns])})]
    assert special.logsumexp(peak) == pytest.approx(integral, abs=0.7)  # a factor of 2
