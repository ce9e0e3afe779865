"""Prints Markdown tables."""


def figure(x):
    return f"{float(f'{x:.3g}'):g}"


def row(*cells):
    texts = [figure(x) if isinstance(x, float) else x or "" for x in cells]
    print(f"| {' | '.join(texts)} |", flush=True)


def heading(title, *columns):
    print()
    row(title, *columns)
    row(*["---"] * (1 + len(columns)))


def verdict(ours, peers, target):
    gain = min(peers) / ours
    return gain, target and f"{target:g}{'' if gain >= target else ' MISSED'}"
