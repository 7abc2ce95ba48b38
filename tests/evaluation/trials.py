"""Seeded predictions, and a short way to evaluate them."""

import numpy as np

import reporter


def binary_rows(rows=400, gaps=(1.5,), prevalence=0.3, seed=0, digits=None):
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < prevalence).astype(int)
    common = random.standard_normal(rows)
    logits = [gap * (truth - 0.5) + 0.8 * common + 0.6 * random.standard_normal(rows) - 0.5 for gap in gaps]
    scores = [1 / (1 + np.exp(-logit)) for logit in logits]
    return truth, *(score if digits is None else score.round(digits).clip(0.05, 0.95) for score in scores)


def class_rows(rows=300, classes=4, gap=1.5, seed=0):
    random = np.random.default_rng(seed)
    truth = random.choice(classes, rows, p=np.arange(1, classes + 1) / (classes * (classes + 1) / 2))
    powers = np.exp(random.standard_normal((rows, classes)) + gap * np.eye(classes)[truth])
    return truth, powers / powers.sum(axis=1, keepdims=True)


def label_rows(rows=300, labels=3, seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random((rows, labels)) < np.linspace(0.15, 0.5, labels)).astype(int)
    return truth, 1 / (1 + np.exp(1 - 2 * truth - random.standard_normal((rows, labels))))


def run(config):
    return reporter.evaluate(config).results


def binary(truth, *scores, extra=None, own=(), **config):
    """Models m0, m1, ...; `extra` holds further columns and `own` the first models' own settings."""
    models = [
        {"name": f"m{i}", "predictions": {"y_true": truth, "score": score, **(extra or {})}}
        for i, score in enumerate(scores)
    ]
    for model, settings in zip(models, own, strict=False):
        model.update(settings)
    return run({"models": models, **config})


def columns_of(matrix):
    return {f"c{i}": column for i, column in enumerate(matrix.T)}


def multiclass(truth, *scores, extra=None, **config):
    table = {"y_true": [f"c{i}" for i in truth], **(extra or {})}
    models = [{"name": f"m{i}", "predictions": table | columns_of(score)} for i, score in enumerate(scores)]
    return run({"models": models, **config})


def multilabel(truth, *scores, extra=None, **config):
    models = [{"name": f"m{i}", "predictions": columns_of(score)} for i, score in enumerate(scores)]
    return run({"task": "multilabel", "truth": columns_of(truth) | (extra or {}), "models": models, **config})


def values(model):
    return {key: estimate.value for key, estimate in model.metrics.items()}


def width(estimate):
    return estimate.high - estimate.low


def comparison(results, metric, a="m0", b="m1"):
    return next(found for found in results.comparisons if (found.metric, found.a, found.b) == (metric, a, b))
