"""Clustering, training and decoding."""

import itertools

import numpy


def kmeans_inputs(rng, n):
    k, features = min(n // 20, 12), 16
    centres = rng.normal(0, 1.5, (k, features))
    points = centres[rng.integers(k, size=n)] + rng.normal(0, 1, (n, features))
    return points, rng.choice(n, k, replace=False)


def kmeans(np, points, seeds):
    """Lloyd's algorithm, until the centres stop moving."""
    x = np.asarray(points)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    centres = x[np.asarray(seeds)]
    inertia = []
    for _ in range(20):
        distances = np.linalg.norm(x[:, None, :] - centres[None, :, :], axis=2)
        labels = np.argmin(distances, axis=1)
        inertia.append(np.sum(distances.min(axis=1) ** 2))
        updated = centres.copy()
        for j in range(len(centres)):
            members = x[labels == j]
            if len(members) > 0:
                updated[j] = members.mean(axis=0)
        shift = np.linalg.norm(updated - centres)
        centres = updated
        if shift < 1e-4:
            break
    return {"centres": centres, "labels": labels, "inertia": np.array(inertia)}


def train_inputs(rng, n):
    widths = [min(width, n // 4) for width in (196, 128, 64, 10)]
    labels = rng.integers(widths[-1], size=n)
    samples = rng.normal(0, 0.25, (widths[-1], widths[0]))[labels] + rng.normal(
        0, 1, (n, widths[0])
    )
    weights = [rng.normal(0, (2 / a) ** 0.5, (a, b)) for a, b in itertools.pairwise(widths)]
    orders = [rng.permutation(n) for _ in range(min(n // 20, 6))]
    return samples, labels, weights, orders, min(n // 2, 128)


def train(np, samples, labels, initial_weights, orders, batch_size):
    """A classifier with two hidden layers, trained on minibatches with momentum."""
    x, y = np.asarray(samples), np.asarray(labels)
    weights = [np.array(w) for w in initial_weights]
    biases = [np.zeros(w.shape[1]) for w in weights]
    parameters = weights + biases
    velocities = [np.zeros_like(p) for p in parameters]
    rate, momentum, decay = 0.01, 0.9, 1e-4

    def softmax(scores):
        e = np.exp(scores - scores.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    def forward(batch):
        layers = [batch]
        for w, b in zip(weights[:-1], biases[:-1], strict=True):
            layers.append(np.maximum(0, layers[-1] @ w + b))
        return layers, softmax(layers[-1] @ weights[-1] + biases[-1])

    losses, accuracies = [], []
    for order in orders:
        order = np.asarray(order)
        total = 0.0
        for start in range(0, len(x), batch_size):
            rows = order[start : start + batch_size]
            batch, targets, m = x[rows], y[rows], len(rows)
            layers, probabilities = forward(batch)
            total += -np.sum(np.log(probabilities[np.arange(m), targets]))

            delta = probabilities.copy()
            delta[np.arange(m), targets] -= 1
            delta /= m
            weight_grads, bias_grads = [], []
            for i in reversed(range(len(weights))):
                weight_grads.insert(0, layers[i].T @ delta + decay * weights[i])
                bias_grads.insert(0, delta.sum(axis=0))
                if i > 0:
                    delta = (delta @ weights[i].T) * (layers[i] > 0)

            for p, v, grad in zip(parameters, velocities, weight_grads + bias_grads, strict=True):
                v *= momentum
                v -= rate * grad
                p += v
        losses.append(float(total / len(x)))
        accuracies.append(float(np.mean(forward(x)[1].argmax(axis=1) == y)))
    return {
        "losses": np.array(losses),
        "accuracies": np.array(accuracies),
        **{f"weights {i}": w for i, w in enumerate(weights)},
    }


def viterbi_inputs(rng, n):
    states, features = min(n, 64), 4
    transitions = 0.2 * rng.dirichlet(numpy.ones(states), states) + 0.8 * numpy.eye(states)
    means = rng.normal(0, 2, (states, features))
    hidden = [0]
    for _ in range(n - 1):
        hidden.append(rng.choice(states, p=transitions[hidden[-1]]))
    return transitions, means, means[hidden] + rng.normal(0, 1, (n, features))


def viterbi(np, transitions, means, observations):
    """The likeliest states of a hidden Markov model with Gaussian emissions."""
    log_a = np.log(np.asarray(transitions))
    means, observations = np.asarray(means), np.asarray(observations)
    length, states = len(observations), len(means)
    log_b = -0.5 * ((observations[:, None, :] - means) ** 2).sum(axis=2)

    score = np.zeros((length, states))
    back = np.zeros((length, states), dtype=int)
    score[0] = log_b[0] - np.log(states)
    for t in range(1, length):
        candidates = score[t - 1][:, None] + log_a
        back[t] = np.argmax(candidates, axis=0)
        score[t] = np.max(candidates, axis=0) + log_b[t]

    path = np.zeros(length, dtype=int)
    path[-1] = np.argmax(score[-1])
    for t in range(length - 2, -1, -1):
        path[t] = back[t + 1, path[t + 1]]
    return {"path": path, "log probability": score[-1].max()}
