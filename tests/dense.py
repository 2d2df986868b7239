"""The model of docs/model.md in dense Gaussians. It shares no code with polyev.

The table of priors is read from the page, and the shares of each term's choices are copied from it.
A term is a tuple that starts with its name, and a setting is a frozenset of terms.
"""

import re
from collections import defaultdict
from functools import cache
from itertools import product
from math import comb
from pathlib import Path

import numpy as np
from scipy import optimize, special
from scipy.interpolate import BSpline

PAGE = (Path(__file__).parent.parent / "docs" / "model.md").read_text(encoding="utf-8")
PRIORS = {
    name: tuple(map(float, numbers))
    for name, *numbers in re.findall(r"^\| (.+?) \| ([\d.]+) \| (\d) \| ([\d.]+) \|", PAGE, re.M)
}

RATIOS = {2: 6, 4: 3, 9: 3, 25: 3, 70: 1.3}
ADDED = {0: 6, 0.7: 1, 1.5: 1, 3: 1, 10: 1}
WHITES = {0.01: 3, 0.6: 2, 3: 1.5, 15: 0.7, 100: 0.3, 1000: 0.3}
SHARED = {0.5: 2, 2: 3, 7: 3, 25: 2, 150: 1, 2000: 0.3, 1e5: 0.1, 1e8: 0.1}
LENGTHS = {0.08: 1, 0.3: 1, 1: 5, 4: 5}
HEIGHTS = {0.01: 0.1, 0.1: 0.3, 1: 1, 10: 1, 100: 1, 1e3: 1, 1e4: 1, 1e5: 0.5, 1e7: 0.3}
SIZES = {0.12: 0.5, 0.35: 1, 1: 1, 3: 1, 10: 0.5, 50: 0.2, 1000: 0.1}
FORMS = {
    (0.7, 0, 0): 1,
    (2, 0, 0): 0.5,
    (np.inf, 0, 0): 0.5,
    (0.7, 0.7, 0.3): 0.5,
    (0.7, 0, 1): 0.5,
    (2, 0.3, 0.3): 0.3,
}
SPREADS = "ramp", "dilution", "scatter"
KINDS = {"ramp": "growing", "dilution": "growing", "walk": "serial", "wave": "cycle"}
NOISES = {"growing", "scatter", "serial", "replicates", "strays"}
PLAIN = frozenset()
JUMPS = {1: 4 / 7, 2: 2 / 7, 3: 1 / 7}


def ramp(t, a, b):
    return float(np.clip((t - a) / (b - a), 0, 1))


def log(value):
    with np.errstate(divide="ignore"):
        return np.log(value)


def shares(table):
    total = sum(table.values())
    return {choice: share / total for choice, share in table.items() if share > 0}


def chain(n, rss, known):
    """The log evidence of each degree against degree 0, along the last axis of `rss`."""
    t = np.arange(np.log(2 * n) - 4, 60, 0.5)  # log g
    g, q = np.exp(t), np.arange(1, rss.shape[-1])[:, None]
    before, after = rss[..., :-1, None], rss[..., 1:, None]
    if known:
        log_b = g * (before - after) / (2 * (1 + g)) - np.log1p(g) / 2
    else:
        log_b = (n - q - 1) / 2 * np.log1p(g) - (n - q) / 2 * np.log1p(g * after / before)
    log_b = log_b + np.log(2 * n / np.pi / g) / 2 - 2 * n / g
    top = log_b.max(axis=-1)
    steps = top + np.log(0.5 * np.exp(log_b - top[..., None]).sum(axis=-1))
    return np.concatenate([0 * rss[..., :1], np.cumsum(steps, axis=-1)], axis=-1)


class Model:
    """The priors and covariances for sorted x. Nothing here has seen y."""

    def __init__(self, x, bars=None, time=False, calendar=(), stated=(), top=8):
        self.x, self.bars, self.time, self.stated = np.asarray(x, float), bars, time, stated
        self.distinct, self.degrees = np.unique(x), np.arange(top + 1)
        self.n, self.m, self.span = len(x), len(self.distinct), np.ptp(x)
        self.gaps = np.diff(self.distinct)
        self.gap, self.median = np.median(self.gaps), np.median(x)
        self.periods = stated or [period for period in calendar if period > 1.9 * self.gap]
        self.describe_x()
        self.weight, self.part = cache(self.weight), cache(self.part)
        self.noise, self.lines = cache(self.noise), self.list_lines()
        self.listed = {term: weight for line in self.lines for term, weight in line.items()}

    def describe_x(self):
        x, steps = self.x, self.gaps / np.quantile(self.gaps, 0.25, method="higher")
        on_grid = np.abs(steps - np.clip(steps.round(), 1, 4)) < 0.15
        self.grid = ramp(on_grid.mean(), 0.7, 0.9)
        self.series = self.grid * ramp(self.m / self.n, 0.7, 0.95)
        self.least = x[x > 0].min(initial=np.inf)
        self.shift = self.least / 2 if x[0] == 0 else 0
        self.decade = (
            0 if x[0] < 0 else ramp(x[-1] / self.least, 6, 8) * (1 - self.time * self.grid)
        )
        middle = np.quantile(self.distinct, 0.5, method="lower")
        self.dilution = self.decade and self.decade * ramp(middle / x[-1], 0.28, 0.18)
        axes = [x, np.log(np.where(x == 0, self.least / 2, x))] if self.decade else [x]
        spread = max(np.abs(each - np.median(each)).mean() / np.ptp(each) for each in axes)
        self.observed = ramp(spread, 0.245, 0.2)
        held = len(np.unique(np.minimum(self.u(x) * 50, 49).astype(int)))
        self.places = self.m if self.dilution else held

    def u(self, at, logs=False):
        ends = self.x[[0, -1]]
        if logs:
            at, ends = np.log10(at + self.shift), np.log10(ends + self.shift)
        return (at - ends[0]) / (ends[1] - ends[0])

    # The priors

    def row(self, name, towards=None, share=0):
        """A line of the table, as a log weight for each degree."""
        weight, past, cost = PRIORS[name]
        own = np.log(weight) - cost * np.maximum(self.degrees - past, 0)
        return own + share * (self.row(towards) - own) if towards else own

    def classical(self):
        return self.time * self.row("x is time")

    def in_every_setting(self):
        d = self.degrees
        cost = 12 * d * np.maximum(d - 3, 0) / self.m + 2 * self.observed * np.clip(d - 1, 0, 3)
        return self.classical() - cost - 2 * self.dilution * np.clip(d - 2, 0, 2)

    def spreads(self):
        """The terms that change the spread, with their log weights."""
        terms, stated = {}, self.bars is not None
        against = stated * self.row("growing, against a stated level")
        for (ratio, share), rises in product(shares(RATIOS).items(), (True, False)):
            terms["ramp", ratio, rises] = self.row("growing") + against + log(share / 2)
        knees = {k: ramp(self.x[-1] / 4**k / self.least, 1 / 8, 1 / 2) for k in range(1, 11)}
        for name, powers in ("growing", {1: 3, 0.5: 1}), ("falling", {-1: 1}):
            weight = self.row(f"{name} in a dilution series") + against + log(self.dilution)
            for p, k in product(powers, shares(knees) if self.dilution else ()):
                terms["dilution", p, k] = weight + log(shares(powers)[p] * shares(knees)[k])
        if stated:
            for a, share in shares(ADDED if np.ptp(self.bars) else {0: 1}).items():
                terms["scatter", a] = self.row("scatter") + log(share)
        return terms

    def correlations(self):
        m, terms = self.m, {}
        for r, share in shares(SHARED).items():
            weight = self.row("replicates") + log(ramp(1 - m / self.n, 0.15, 0.33) * (m >= 4))
            terms["replicates", r] = weight + log(share * (self.degrees < m - 1))
        lengths = [1.5 * 3**k for k in range(20) if 3**k < m - 1]
        lengths = {length: ramp((m - 1) / (4 * length), 0.5, 1.5) for length in lengths}
        serial = self.row("serial", "serial in a series", self.series)
        walk = self.row("random walk")
        if self.time:
            serial, walk = self.row("serial in time"), self.row("random walk in time")
            walk[0] = self.row("random walk in time, with no trend")[0]
        for name, weight, choices in ("serial", serial, lengths), ("walk", walk, {8 * (m - 1): 1}):
            for length, share in shares(choices).items():
                reach = min(length, m / 3)
                whites = {w: s * ramp(reach / (2 * w), 0.1, 0.5) for w, s in WHITES.items()}
                for w, white_share in shares(whites).items():
                    terms[name, length, w] = weight + log(ramp(m, 8, 14) * share * white_share)
        return terms

    def smooths(self):
        weight = self.row("smooth") + log(ramp(self.places, 4, 8) * (self.degrees <= 2))
        terms = {
            ("smooth", length, height): weight + log(a * b)
            for (length, a), (height, b) in product(
                shares(LENGTHS).items(), shares(HEIGHTS).items()
            )
        }
        standards = self.dilution * ramp(self.m, 4, 6) * ramp(self.m, 40, 20)
        weight = self.row("sigmoid") + log(standards * (self.degrees <= 1))
        middles = {k: ramp(self.x[-1] / 2.5**k / self.least, 1, 2) for k in range(12)}
        choices = middles if standards else {}, {1: 2, 2: 1}, {15: 1, 80: 1, 400: 1}
        for (k, a), (p, b), (z, c) in product(*(shares(each).items() for each in choices)):
            terms["smooth", k, p, z] = weight + log(a * b * c)
        return terms

    def logs(self):
        weight = self.row("log_x", "log_x in a dilution series", self.dilution)
        return {("log_x",): weight + log(self.decade * (self.m >= 4) * (self.degrees >= 1))}

    def cycles(self, period):
        weight = self.row("cycle") + log(1 if self.stated else ramp(self.span / period, 1.2, 2))
        return {
            ("cycle", period, size, form): weight + log(a * b)
            for (size, a), (form, b) in product(shares(SIZES).items(), shares(FORMS).items())
        }

    @property
    def seeks_period(self):
        return self.m >= 16 and not self.stated

    def frequencies(self):
        """The least and most turns of an unknown period."""
        return 3, (self.m - 1) * (1 - self.grid / 2)

    def wave_weight(self, turns, size, form, width):
        """For an unknown period, the weight of frequencies within a width, in turns."""
        low, high = self.frequencies()
        share = shares(SIZES)[size] * shares(FORMS)[form] * width / (high - low)
        return self.row("cycle of unknown period") + log(share * self.seeks_period)

    def step_weight(self, *jumps):
        """Each jump is the place in the distinct x of the first after it, and its k."""
        count, edges = len(jumps), [0, *(place for place, _ in jumps), self.m]
        if count > 3 or np.diff(edges).min() < 3:
            return np.full(len(self.degrees), -np.inf)
        places = comb(self.m - 3 * (count + 1) + count, count)
        sizes = np.prod([0.75 * 4.0**-k for _, k in jumps])
        return self.row("step") + log(JUMPS[count] * sizes / places)

    def stray_weight(self, *strays):
        """Each stray is its row and its k."""
        n, s, d, u = self.n, len(strays), self.degrees, self.u(self.x)
        chance = np.exp(special.betaln(1 + s, 15 + n - s) - special.betaln(1, 15))
        chance /= 1 - 15 / (15 + n)
        for row, k in strays:
            chance *= 2.0 ** -(k + 1) * (1 + 20 * self.observed * (u[row] - np.median(u)) ** 2)
            gaps = np.diff(u)
            gap = {0: gaps[0], n - 1: gaps[-1]}.get(row, 0)
            if k >= 2 and gap > 0.5:
                chance *= min(1 + (gap / np.sort(gaps)[-2] / 12) ** 5, 1000)
        needed = np.where(d == 1, 4, np.maximum(d + 4, 2 * d + 1))
        return self.row("strays") + log(chance * (n >= 5) * (n - s >= needed))

    def list_lines(self):
        """The terms that can be listed, by the line of the page that they are on."""
        lines = [self.spreads(), self.correlations(), self.logs(), self.smooths()]
        lines += map(self.cycles, self.periods)
        return [{t: w for t, w in line.items() if np.isfinite(w).any()} for line in lines]

    def weight(self, term):
        others = {"strays": self.stray_weight, "step": self.step_weight, "wave": self.wave_weight}
        if term[0] in others:
            return others[term[0]](*term[1:])
        return self.listed[term]

    def log_prior(self, setting):
        return sum(map(self.weight, setting), self.in_every_setting())

    def prior_of_degrees(self):
        """The log weight of each degree, summed over the settings without a smooth or log x."""
        sums = [self.row("strays"), self.row("step")]
        sums += [self.row("cycle of unknown period")] * self.seeks_period
        for line in filter(None, self.lines):
            if not any(map(is_rival, line)):
                sums.append(special.logsumexp(list(line.values()), axis=0))
        return self.in_every_setting() + np.logaddexp(0, sums).sum(axis=0)

    # The covariances, among the rows and then the new points `at`

    def envelope(self, spread, at):
        match spread:
            case "ramp", ratio, rises:
                u = self.u(np.append(at, self.median))
                e = 1 + (ratio - 1) * np.maximum(u if rises else 1 - u, 0)
            case "dilution", p, k:
                e = (np.append(at, self.median) ** 2 + (self.x[-1] / 4**k) ** 2) ** (p / 2)
            case _:
                return np.ones(len(at))
        return e[:-1] / e[-1]

    def variances(self, spread, x):
        v = np.ones(len(x))
        if self.bars is not None:
            levels = [np.mean(self.bars[self.x == each] ** 2) ** 0.5 for each in self.distinct]
            bars = np.append(self.bars, np.interp(x[self.n :], self.distinct, levels))
            v = (bars / np.median(self.bars)) ** 2
        if spread and spread[0] == "scatter":
            return (v + spread[1] ** 2) / (1 + spread[1] ** 2)
        return v * self.envelope(spread, x) ** 2

    def sound(self, spread, correlation, x):
        """The v of a stray."""
        v = self.variances(spread, x)
        match correlation:
            case _, _, w:
                return (self.envelope(spread, x) ** 2 + w * v) / (1 + w)
        return v

    def noise(self, spread, correlation, at=()):
        x = np.append(self.x, at)
        distance, v, e = np.abs(x - x[:, None]), self.variances(spread, x), self.envelope(spread, x)
        match correlation:
            case "replicates", r:
                is_old = np.arange(len(x)) < self.n
                same = np.maximum(np.eye(len(x)), (distance == 0) * np.outer(is_old, is_old))
                return np.diag(v) + r * same * (same @ v / same.sum(axis=1))
            case _, length, w:
                drift = np.exp(-distance / (length * self.gap)) / (1 - np.exp(-2 / length))
                return (np.outer(e, e) * drift + w * np.diag(v)) / (1 + w)
        return np.diag(v)

    def part(self, term, spread, correlation, logs, at=()):
        x = np.append(self.x, at)
        match term:
            case "strays", *strays:
                extra = np.zeros(len(x))
                for row, k in strays:
                    extra[row] = (4 * 5**k) ** 2 - 1
                extra[self.n :] = 15 * sum(k == 0 for _, k in strays) / self.n
                return np.diag(extra * self.sound(spread, correlation, x))
            case "step", *jumps:
                after = [
                    np.interp(x, self.distinct[p - 1 : p + 1], [0, 3 * 4**k]) for p, k in jumps
                ]
                return sum(np.outer(column, column) for column in after)
            case "smooth", k, steepness, size:
                return self.sigmoid(self.x[-1] / 2.5**k, steepness, size, x)
            case "smooth", length, height:
                return self.smooth(length, height, spread, logs, x)
            case "cycle", period, size, form:
                return self.cycle(period, size, form, x)
            case "wave", turns, size, form, _:
                return self.cycle(self.span / turns, size, form, x)
        return 0

    def sigmoid(self, middle, steepness, size, x):
        t, h = steepness * np.log(np.maximum(x, self.least / 2) / middle), 1e-3
        below, s, above = special.expit([t - h, t, t + h])
        first, second = (above - below) / (2 * h), (above - 2 * s + below) / h**2
        columns = size * np.array(
            [s, 0.35 * first, 0.25 * t * first, 0.06 * second, 0.06 * t * second]
        )
        columns *= np.minimum(x / (self.least / 2), 1)
        return columns.T @ columns

    def smooth(self, length, height, spread, logs, x):
        pieces = round(min(12 + 2.5 * np.sqrt(self.m), 120))
        knots = np.arange(-3, pieces + 4) / pieces
        splines, u = BSpline(knots, np.eye(pieces + 3), 3), self.u(x, logs)
        centres, low, high = knots[2:-2], *self.x[[0, -1]]
        where = low + centres * self.span
        if logs:
            where = (low + self.shift) * ((high + self.shift) / (low + self.shift)) ** centres
            where -= self.shift
        e = self.envelope(spread, where)
        t = np.sqrt(3) * np.abs(centres - centres[:, None]) / length
        g = height * max(length / 0.3, 1) ** 3
        # Past an end, the process is regressed on its value and its slope there.
        end, rate = np.clip(u, 0, 1), np.sqrt(3) / length
        far = rate * np.abs(u - end)
        on_value, on_slope = (1 + far) * np.exp(-far), (u - end) * np.exp(-far)
        basis = on_value[:, None] * splines(end) + on_slope[:, None] * splines(end, 1)
        left = (1 - on_value**2 - (rate * on_slope) ** 2) * self.envelope(spread, x) ** 2
        return g * (basis @ (np.outer(e, e) * (1 + t) * np.exp(-t)) @ basis.T + np.diag(left))

    def cycle(self, period, size, form, x):
        (p, gamma, kappa), u = form, np.clip(self.u(x) - 0.5, -1, 1)
        harmonics = np.arange(1.0, 9)
        if self.grid > 0.5 and (visible := round(period / self.gap) // 2) <= 12:
            harmonics = np.arange(1.0, max(visible, 1) + 1)
        phase = 2 * np.pi * (x - x[:, None]) / period
        waves = np.cos(phase[..., None] * harmonics) @ (size * harmonics**-p) ** 2
        return waves * (np.outer(1 + gamma * u, 1 + gamma * u) + kappa**2 * np.outer(u, u))

    def covariance(self, setting, at=(), only=None):
        """C, or the part of it that the terms named in `only` add."""
        spread, logs = pick(setting, *SPREADS), ("log_x",) in setting
        correlation = pick(setting, "serial", "walk", "replicates")
        total = np.zeros((self.n + len(at),) * 2)
        if only is None:
            total = self.noise(spread, correlation, at)
        for term in setting:
            if only is None or term[0] in only:
                # Parts are cached, so each is given only what it depends on.
                needs = {"strays": (spread, correlation, False), "smooth": (spread, None, logs)}
                total = total + self.part(term, *needs.get(term[0], (None, None, False)), at)
        return total

    def powers(self, setting, at=()):
        u = self.u(np.append(self.x, at), ("log_x",) in setting)
        return np.polynomial.legendre.legvander(2 * u - 1, self.degrees[-1])

    def log_firm(self):
        """−∞ where a polynomial is 30 times less sure than a reading, between the points."""
        at = np.linspace(*self.x[[0, -1]], 500)
        powers, sd = self.powers(PLAIN, at), np.sqrt(self.variances(None, self.x))
        triangle = np.linalg.qr(powers[: self.n] / sd[:, None], mode="r")
        variances = np.cumsum(np.linalg.solve(triangle.T, powers.T) ** 2, axis=0).max(axis=1)
        return log((variances < 30**2) | (self.degrees < 2))

    # The evidence

    def log_evidences(self, settings, y):
        """A row for each setting, with a column for each degree."""
        n, logs = self.n, [("log_x",) in setting for setting in settings]
        roots = np.linalg.cholesky([self.covariance(setting) for setting in settings])
        columns = {
            each: np.column_stack([self.powers([("log_x",)] * each), y - y.mean()])
            for each in set(logs)
        }
        r = np.linalg.qr(np.linalg.solve(roots, [columns[each] for each in logs]), mode="r")
        rss = np.cumsum(r[:, ::-1, -1] ** 2, axis=1)[:, -2::-1]
        first = -np.log(np.einsum("sii->si", roots)).sum(axis=1) - np.log(np.abs(r[:, 0, 0]))
        if self.bars is None:
            return (first - (n - 1) / 2 * np.log(rss[:, 0]))[:, None] + chain(n, rss, False)

        def given(sigma, rss):
            chi2 = rss / sigma**2
            return chain(n, chi2, True) - chi2[..., :1] / 2 - (n - 1) * np.log(sigma)

        stated = np.median(self.bars)
        rows = given(stated, rss)
        for i, setting in enumerate(settings):
            if pick(setting, *SPREADS):
                ends, step = np.log(rss[i, [-1, 0]] / n) / 2, 1 / np.sqrt(2 * n)
                t = np.arange(ends[0] - 4 * step, ends[1] + 8 * step, step)[:, None]  # log σ
                density = step / np.pi / (1 + (t - np.log(stated) - 0.5) ** 2)
                rows[i] = np.logaddexp.reduce(given(np.exp(t), rss[i]) + np.log(density))
        return first[:, None] + rows

    def log_posteriors(self, settings, y):
        batches = (settings[start : start + 50] for start in range(0, len(settings), 50))
        evidences = np.vstack([self.log_evidences(batch, y) for batch in batches])
        return evidences + [self.log_prior(setting) for setting in settings]

    def student(self, setting, degree, y, at):
        """The freedom, and the centre and scale at `at` of a reading, the curve and the cycle."""
        n, whole = self.n, self.covariance(setting, at)
        powers = self.powers(setting, at)[:, : degree + 1]
        old, precision = powers[:n], np.linalg.inv(whole[:n, :n])
        unsure = np.linalg.inv(old.T @ precision @ old)
        beta = unsure @ old.T @ precision @ y
        pull, dof = precision @ (y - old @ beta), n - degree - 1
        variance = pull @ (y - old @ beta) / dof
        if self.bars is not None and not pick(setting, *SPREADS):
            variance, dof = np.median(self.bars) ** 2, 1e12
        found, curve = [], self.covariance(setting, at, ("smooth", "step"))
        if walk := pick(setting, "walk"):
            sound = self.envelope(pick(setting, *SPREADS), self.x) ** -2
            sound[[row for row, _ in (pick(setting, "strays") or [None])[1:]]] = 0
            with_mean = self.noise(pick(setting, *SPREADS), walk) @ sound / sound.sum()
            curve[n:, :n] += with_mean
            spread = self.envelope(pick(setting, *SPREADS), np.array(at)) ** 2
            spread *= (self.m - 1) / (3 * walk[1]) / (1 - np.exp(-2 / walk[1])) / (1 + walk[2])
            curve[n:, n:] += with_mean @ sound / sound.sum() + np.diag(spread)
        for part, new in [
            (whole, powers[n:]),
            (curve, powers[n:]),
            (self.covariance(setting, at, ("cycle", "wave")), 0 * powers[n:]),
        ]:
            across = part[n:, :n]
            gain = np.linalg.solve(whole[:n, :n], across.T).T
            rest = new - gain @ old
            left = np.diag(part[n:, n:] - gain @ across.T + rest @ unsure @ rest.T)
            found.append([new @ beta + across @ pull, np.sqrt(variance * np.abs(left))])
        return dof, np.array(found)

    # Enumeration

    def neighbours(self, setting, waves):
        """Every setting that differs in one term, one stray or one jump, with k up to 3."""
        for line in self.lines:
            rest = setting.difference(line)
            yield from (rest, *(rest | {term} for term in line))
        for name, places in ("strays", range(self.n)), ("step", range(3, self.m - 2)):
            held = pick(setting, name) or (name,)
            rest, each = setting - {held}, list(product(places, range(4)))
            for dropped in None, *held[1:]:
                kept = [pair for pair in held[1:] if pair != dropped]
                yield rest | {(name, *kept)} if kept else rest
                for pair in each:
                    moves = dropped is None or name == "step" or pair[0] == dropped[0]
                    if moves and all(pair[0] != other[0] for other in kept):
                        yield rest | {(name, *sorted([*kept, pair]))}
        if waves and self.seeks_period and not pick(setting, "wave"):
            low, high = self.frequencies()
            width = (high - low) / (count := round(3 * (high - low)))
            for k, size, form in product(range(count), SIZES, FORMS):
                yield setting | {("wave", low + (k + 0.5) * width, size, form, width)}

    def enumerate(self, y, least):
        """The log posteriors of all neighbours of every setting with `least` of the probability.

        Only the best setting's neighbours include an unknown period, at three frequencies a turn.
        """
        rows, done, new = {}, set(), [PLAIN]
        for waves in False, True:
            while True:
                new = [s for s in dict.fromkeys(new) if s not in rows]
                new = [s for s in new if self.log_prior(s).max() > -np.inf]
                if new:
                    rows.update(zip(new, self.log_posteriors(new, y), strict=True))
                masses = special.softmax(list(rows.values())).sum(axis=1)
                likely = [(mass, s) for mass, s in zip(masses, rows, strict=True) if mass > least]
                likely = [s for _, s in sorted(likely, key=lambda pair: -pair[0])]
                if not (fresh := [s for s in likely if s not in done][:3]):
                    break
                done.update(fresh)
                new = [other for setting in fresh for other in self.neighbours(setting, False)]
            new = [] if waves else list(self.neighbours(likely[0], True))
        return rows


class Answer:
    """What is reported, given the log posteriors of some settings, for the degrees up to `top`.

    `wide` is the same model, reaching every degree that the data can carry.
    """

    def __init__(self, model, wide, y, rows, top):
        self.model, self.wide, self.y, self.top = model, wide, y, top
        table = special.softmax(list(rows.values()))
        self.rows, self.masses = rows, dict(zip(rows, table.sum(axis=1), strict=True))
        plain = self.masses[PLAIN]
        raised = min(max(plain, 0.1 + 2.25 * (plain - 0.1)), 1)
        self.clean = (raised - plain) / (1 - plain)
        self.classical = model.log_evidences([PLAIN], y)[0] + model.classical()

    def chance(self, kind):
        return sum(mass for setting, mass in self.masses.items() if kind in kinds(setting))

    def degrees(self):
        """The probability of each degree of a polynomial in x."""
        totals, rivals = np.zeros(len(self.wide.degrees)), defaultdict(dict)
        for setting, mass in self.masses.items():
            if any(map(is_rival, setting)):
                rivals[frozenset(kinds(setting) & NOISES)][setting] = mass
            elif mass:
                totals[: len(self.classical)] += mass * special.softmax(self.rows[setting])
        sums = np.array([sum(group.values()) for group in rivals.values()])
        stand_ins = defaultdict(float)
        focused = special.softmax(8 * log(sums)) * sums.sum() if sums.any() else []
        for group, had, has in zip(rivals.values(), sums, focused, strict=False):
            for setting, mass in group.items() if has > 1e-6 else ():
                stand_ins[frozenset(t for t in setting if not is_rival(t))] += mass * has / had
        if stand_ins := {setting: mass for setting, mass in stand_ins.items() if mass > 1e-6}:
            logs = self.wide.log_posteriors(list(stand_ins), self.y)
            logs += self.wide.classical() - self.wide.in_every_setting() + self.wide.log_firm()
            totals += list(stand_ins.values()) @ special.softmax(logs, axis=1)
        totals *= 1 - self.clean
        totals[: len(self.classical)] += self.clean * special.softmax(self.classical)
        return totals[: self.top + 1] / totals[: self.top + 1].sum()

    def log_prior(self):
        stated, classical = self.wide.prior_of_degrees(), self.wide.classical()
        both = [special.softmax(each[: self.top + 1]) for each in (stated, classical)]
        return np.log(np.dot([1 - self.clean, self.clean], both))

    def predict(self, at, probabilities):
        """Quantiles of a new reading and of the curve, and the mean of the cycle."""
        parts = [(PLAIN, self.clean, self.classical)]
        parts += [(s, (1 - self.clean) * mass, self.rows[s]) for s, mass in self.masses.items()]
        weights, students = [], []
        for setting, mass, logs in (part for part in parts if part[1] > 2e-5):
            for degree, share in enumerate(mass * special.softmax(logs[: self.top + 1])):
                if share > 2e-5:
                    weights.append(share)
                    students.append(self.model.student(setting, degree, self.y, tuple(at)))
        weights = np.array(weights) / sum(weights)
        dofs, values = map(np.array, zip(*students, strict=True))

        def quantile(which, place, probability):
            centres, scales = values[:, which, :, place].T

            def gap(value):
                return weights @ special.stdtr(dofs, (value - centres) / scales) - probability

            return optimize.brentq(gap, min(centres - 20 * scales), max(centres + 20 * scales))

        reading, curve = (
            np.array([[quantile(which, k, p) for k in range(len(at))] for p in probabilities])
            for which in (0, 1)
        )
        return reading, curve, weights @ values[:, 2, 0]


def pick(setting, *names):
    return next((term for term in setting if term[0] in names), None)


def kinds(setting):
    return {KINDS.get(name, name) for name, *_ in setting}


def is_rival(term):
    return term[0] in ("smooth", "log_x") or (term[0] == "wave" and term[1] <= 6 and term[3][0] > 1)
