"""Writes random NumPy programs, a statement at a time, keeping those that NumPy accepts.

Statements use only operations that round the same way everywhere, so every array must come out bit
for bit, but for the sign of a zero, which `maximum` leaves to the hardware.
"""

import random

import numpy as np

from tests.support import DTYPES, quiet, sample

LENGTHS = (1, 2, 3, 3, 4, 5, 8, 33)
UNARY = ("-{}", "+{}", "~{}", "np.floor({})", "np.conj({})", "np.sign({}.real)", "np.isnan({})")
UNARY += ("abs({}.real)", "np.sqrt(abs({}.real))", "{}.copy()", "np.copy({})", "{}.real ** 2")
BINARY = ("{} + {}", "{} - {}", "{} < {}", "{} == {}", "{} & {}", "{} ^ {}", "{} // {}")
# Complex products round differently with and without a fused multiply-add.
REAL_BINARY = ("{} * {}", "{} / {}", "np.maximum({}, {})", "np.minimum({}, {})")


def namespace(library):
    return {"np": library, "numpy": np, "sample": sample}


def whole(x):
    """Small whole numbers add exactly in any order."""
    return f"np.where(abs({x}.real) < 9, np.rint({x}.real), 1).astype('f8')"


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.names = namespace(np)
        self.lines = []
        self.lengths = [self.rng.choice(LENGTHS) for _ in range(2)]
        self.lengths.append(self.rng.choice((3, 7, 130)))
        self.dtypes = [self.rng.choice(DTYPES).str for _ in range(2)]

    def arrays(self):
        return [name for name in self.names if name.startswith("a")]

    def pick(self):
        """Favour recent arrays, so that expressions grow deep."""
        return self.rng.choice(self.arrays()[-self.rng.choice((2, 4, 99)) :])

    def value(self, text):
        return eval(text, self.names)

    def new_data(self):
        shape = tuple(self.rng.choices(self.lengths, k=self.rng.randint(1, 2)))
        shape = (*shape, 3)[: self.rng.randint(1, 3)]
        return f"sample({shape}, {self.rng.choice(self.dtypes)!r}, {self.rng.randrange(99)})"

    def view(self, name):
        rng, array = self.rng, self.names[name]
        if rng.random() < 0.6:
            parts = (":", ":", "1:", ":-1", "::2", "::-1", "0", "-1", "None", "1:3", ":1")
            return (
                f"{name}[{', '.join([*rng.choices(parts, k=rng.randint(0, array.ndim)), '...'])}]"
            )
        forms = (".T", ".reshape(-1)", ".real", f".reshape({array.shape[::-1]})", "[..., None]")
        return name + rng.choice(
            (*forms, f".transpose({rng.sample(range(array.ndim), array.ndim)})")
        )

    def picked(self):
        """Return an array's text and an index for it that holds integer arrays or a mask."""
        rng, x = self.rng, self.operand()
        shape, kind = self.value(x).shape, rng.random()
        if kind < 0.3:
            return x, rng.choice((f"{x}.real > 0", f"{self.operand()}.real > 0"))
        count = rng.choice(self.lengths)
        items = [":"] * len(shape)
        for axis in rng.sample(range(len(shape)), 1 + (kind > 0.8)):
            n = shape[axis]
            numbers = [rng.randrange(-n, n) for _ in range(count)]
            computed = f"({self.operand()}.real > 0).cumsum() % {n}"
            mask = f"np.array({[rng.random() < 0.7 for _ in range(n)]})"
            items[axis] = rng.choice((f"np.array({numbers})", str(numbers), computed, mask))
        return x, ", ".join(items)

    def scatter(self):
        rng, (x, index) = self.rng, self.picked()
        array = self.value(x)
        if not isinstance(array, np.ndarray) or not array.flags.writeable:
            raise ValueError("not a target")
        source = rng.choice(("True", f"{x}[{index}][::-1]", self.operand()))
        if not np.can_cast(np.asarray(self.value(source)).dtype, array.dtype):
            source = "True"
        if array.dtype.kind in "iu" and rng.random() < 0.6:
            # NumPy may crash, rather than raise, on values with too many axes.
            np.broadcast_to(self.value(source), self.value(f"{x}[{index}]").shape)
            return f"np.add.at({x}, numpy.s_[{index}], first({source}))"
        return f"{x}[{index}] {rng.choice(('=', '=', '+='))} first({source})"

    def operand(self):
        name = self.pick()
        return self.view(name) if self.rng.random() < 0.3 else name

    def operand_or_scalar(self):
        return (
            self.operand()
            if self.rng.random() < 0.7
            else self.rng.choice(("2", "3", "0.5", "True"))
        )

    def expression(self):
        rng, x = self.rng, self.operand()
        y, kind = self.operand_or_scalar(), rng.random()
        if kind < 0.15:
            return rng.choice(UNARY).format(x)
        if kind < 0.22:
            dtype = np.dtype(rng.choice(self.dtypes))
            if dtype.kind in "iu":  # a float past an integer's range has no defined cast
                x = f"np.where(abs({x}.real) < 99, abs({x}.real), 0)"
            return f"{x}.astype({dtype.str!r})"
        if kind < 0.3:
            return f"np.where({self.operand()}.real > 0, {x}, {y})"
        if kind < 0.44:
            return self.reduction(x)
        if kind < 0.56:
            return self.rearranged(x)
        if kind < 0.6:
            product = rng.choice(("{} @ {}.T", "{} @ {}", "np.dot({}, {})", "np.vdot({}, {})"))
            return product.format(whole(x), whole(rng.choice((x, self.operand()))))
        is_real = not np.iscomplexobj(self.value(x)) and not np.iscomplexobj(self.value(y))
        return rng.choice(BINARY + REAL_BINARY * 2 * is_real).format(*rng.sample((x, y), 2))

    def reduction(self, x):
        rng, array = self.rng, self.value(x)
        axis = rng.choice((None, -1, -1, *range(array.ndim)))
        name = rng.choice(("sum", "sum", "max", "min", "argmax", "any", "cumsum"))
        if name in ("sum", "cumsum") and array.dtype.kind in "fc":
            x = whole(x)
        if name == "cumsum":
            return f"({x}).cumsum({axis})"
        return f"({x}).real.{name}({axis}, keepdims={rng.random() < 0.6})"

    def rearranged(self, x):
        rng, ndim = self.rng, self.value(x).ndim
        axis, shift = rng.randrange(-1, ndim), rng.randint(-5, 5)
        widths = [(rng.randrange(3), rng.randrange(3)) for _ in range(ndim)]
        mode = rng.choice(("constant", "constant", "edge", "wrap", "reflect", "symmetric"))
        pieces = ", ".join(rng.choices((x, x, f"{x} - 1", self.operand()), k=rng.randint(1, 4)))
        return rng.choice(
            (
                f"np.pad({x}, {rng.choice((1, widths))}, {mode!r})",
                f"np.roll({x}, {shift}, {rng.choice((None, axis, axis))})",
                f"np.concatenate([{pieces}], {axis})",
                f"np.stack([{pieces}], {axis})",
                f"np.diff({x}, {rng.choice((1, 1, 2))}, {axis})",
                f"np.tile({x}, {rng.choice((2, (2, 1), (1, 3)))})",
            )
        )

    def through_mask(self, new):
        rng, x, y = self.rng, self.pick(), self.pick()
        mask = rng.choice((f"{x}.real > 0", f"{y}.real < 1", f"{x}[..., 0].real > 0"))
        between = rng.choice(("", "", "", "m[...] = ~m[::-1]; ", f"{x}[...] = {x}[::-1].copy(); "))
        body = rng.choice(
            (
                f"{x}[m] = -{x}[m]",
                f"{x}[m] += {x}[m] - True",
                f"{x}[m] = {y}[m] < {x}[m]",
                f"{x}[m] = {x}[m[::-1]] == 0",
                f"{new} = {x}[m] - {y}[m]",
                f"{new} = {x}[m] + True; {x}[m] = True",
                f"{new} = {whole(x)}[m].sum({rng.choice(('', '0', '-1'))})",
                f"{new} = ({x}[m].real > 1).any()",
                f"{new} = {whole(x)}[m]; n = len({new}); m[...] = False; {new} = {new} * n",
                f"{new} = {whole(x)}[m].mean({rng.choice(('', '0'))})",
            )
        )
        kept = rng.choice(("", f"{new}_ = {x}[m]; "))
        return self.rehearsed(f"m = {mask}; {kept}{between}{body}")

    def over_slices(self):
        rng, x, y = self.rng, self.pick(), self.pick()
        parts = ("k:", ":k", "k : k + 2", "k::2", "k::-1", "k : 2 * k", "k : k + 1")
        here, there = rng.choice(parts), rng.choice(parts)
        dots = rng.choice(("", "..., "))
        body = rng.choice(
            (
                f"{x}[{dots}{here}] += True",
                f"{x}[{dots}{here}] = {x}[{dots}{here}][::-1] < {y}[{dots}{here}]",
                f"{x}[{dots}{here}] -= ({x} + {x})[{dots}{here}]",
                f"{x}[{dots}{here}] += ({y}[{there}].real > 0).sum() > k",
                f"{x}[{dots}{here}] = np.roll({x}[{dots}{here}], k, -1)",
                f"{x}[k:, k:] -= {x}[k:, :1] - {x}[:1, k:]",
            )
        )
        return self.rehearsed(f"for k in range({rng.choice((4, 9))}): {body}")

    def consecutive_writes(self):
        """Write to several arrays of one shape, each from the others."""
        rng, x = self.rng, self.pick()
        alike = [y for y in self.arrays() if self.names[y].shape == self.names[x].shape]
        views = rng.choice((("[...]", "[...]", "[::-1]"), ("[1:]", "[:-1]"), ("[0, ...]", "[-1]")))
        forms = ("{} += {}", "{} -= {}", "{} = {} < 1", "{} = first({}) == 0")
        writes = [
            rng.choice(forms).format(*[rng.choice(alike) + rng.choice(views) for _ in range(2)])
            for _ in range(rng.randint(2, 6))
        ]
        return self.rehearsed("; ".join(writes))

    def rehearsed(self, line):
        """Raise what a line of several statements would, before it changes any array."""
        copies = {name: self.names[name].copy() for name in self.arrays()}
        exec(line, {**self.names, **copies})
        return line

    def statement(self):
        rng, kind = self.rng, self.rng.random()
        new = f"a{len(self.lines)}"
        if len(self.arrays()) > 1 and rng.random() < 0.35:
            writers = (lambda: self.through_mask(new), self.over_slices, self.consecutive_writes)
            return rng.choice(writers)()
        if len(self.arrays()) < 2 or kind < 0.05:
            return f"{new} = np.array({self.new_data()}, order={rng.choice('CCF')!r})"
        if kind < 0.1:
            return "{} = {}[{}]".format(new, *self.picked())
        if kind < 0.16:
            return self.scatter()
        if kind < 0.5:
            return f"{new} = {self.expression()}"
        if kind < 0.6:
            return f"{new} = {self.view(self.pick())}"
        if kind < 0.66:
            return f"del {self.pick()}"
        if kind < 0.69:
            return f"host = {self.new_data()}; {new} = {self.pick()} + host; host[...] = 1"
        if kind < 0.73:
            name, other = self.pick(), self.operand_or_scalar()
            if np.ndim(self.value(f"{name} - {other}")) > self.names[name].ndim:
                other = "2"  # or each round could add an axis
            body = rng.choice((f"{name} = {name} - {other}", f"{name} += {other}"))
            return f"for _ in range({rng.choice((3, 3, 40))}): {body}"
        if kind < 0.75:
            return f"np.{rng.choice(('any', 'all'))}({self.pick()}).item()"
        target = self.view(self.pick())
        source = self.expression() if rng.random() < 0.5 else self.operand_or_scalar()
        if not np.can_cast(
            np.asarray(self.value(source)).dtype, self.value(target).dtype, "same_kind"
        ):
            source = "True"
        if kind < 0.83:
            # NumPy does not always read an overlapping source first, but it does read a copy.
            return f"{target}[...] = first({source})"
        if kind < 0.93:
            return f"{target}[...] {rng.choice('+-')}= {source}"
        mask = rng.choice(("", f", where={self.operand()}.real > 0"))
        dtype = self.value(target).dtype.str
        return f"np.add({source}, {self.operand()}, out={target}, dtype={dtype!r}{mask})"

    def write(self, length):
        self.names["first"] = np.copy
        while len(self.lines) < length:
            before = dict(self.names)
            try:
                with quiet():
                    line = self.statement()
                    exec(line, self.names)
            except (TypeError, ValueError, IndexError, OverflowError):
                line = None
            if line is None or any(self.names[name].size > 20_000 for name in self.arrays()):
                self.names = before
            else:
                self.lines.append(line)
        return self.lines


def run(lines, library):
    """Return the arrays that are left."""
    names = namespace(library)
    names["first"] = np.copy if library is np else lambda x: x
    with quiet():
        for line in lines:
            exec(line, names)
    return {name: value for name, value in names.items() if name.startswith("a")}
