"""Makes kernels from seeds, with what each variable must hold at each line.

nvcc's locations for variables are only roughly right, so the debugger is held to an interpreter of
the same statements.
"""

import random
import re


def wrapped(number):
    return (number + 2**31) % 2**32 - 2**31


class LeaveError(Exception):
    """`break` or `continue`."""


class Kernel:
    def __init__(self, name, seed, lines):
        self.random = random.Random(seed)
        self.lines = lines
        self.count = 0
        self.density = 0.4 * (seed % 2)
        self.emit(f"__global__ void {name}(int *out, int p, int q) {{")
        self.body = [self.declare("t", "(int)threadIdx.x")]
        self.body += self.block(["t", "p", "q"], ["t", "p", "q"], 0, 14, False)
        self.emit("}")

    def emit(self, text):
        self.lines.append(text)
        self.is_open = False
        return len(self.lines)

    def emit_plain(self, text):
        """Some statements share a line."""
        if self.lines[-1].endswith(";") and self.is_open and self.random.random() < self.density:
            self.lines[-1] += f" {text}"
        else:
            self.emit(text)
        self.is_open = True
        return len(self.lines)

    def expression(self, names):
        a, b = self.random.choice(names), self.random.choice(names)
        # Few forms, so that the compiler finds many that it has computed already.
        forms = ["0", "1", a, a, f"{a} + 1", f"{a} + {b}", f"{a} ^ {b}", f"twice({a})"]
        return self.random.choice([*forms, f"({a} & 7) * 3", f"inlined({a})"])

    def condition(self, names):
        a, b = self.random.choice(names), self.random.choice(names)
        return self.random.choice([f"({a} & 1) == 0", f"{a} < {b}", f"({a} & 3) != 1"])

    def declare(self, name, value):
        line = self.emit_plain(f"{'bool' if name[0] == 'b' else 'int'} {name} = {value};")
        return ("declare", line, name, value)

    def fresh(self, letter="v"):
        self.count += 1
        return f"{letter}{self.count}"

    def value_for(self, target, names):
        if target[0] != "b":
            return self.expression(names)
        return self.random.choice([self.condition(names), f"!{self.random.choice(names)}"])

    def loop(self, names, settable, depth):
        name, kind = self.fresh(), self.random.choice(["for", "while", "do"])
        if kind == "for":
            self.emit(f"for (int {name} = 0; {name} < 2; {name}++) {{")
            body = self.block([*names, name], settable, depth + 1, 4, True)
            self.emit("}")
            return [("for", name, body)]
        start = self.declare(name, "0")
        self.emit(f"while ({name} < 2) {{" if kind == "while" else "do {")
        step = ("set", self.emit(f"{name}++;"), name, f"{name} + 1")
        body = [step, *self.block([*names, name], settable, depth + 1, 3, True)]
        self.emit("}" if kind == "while" else f"}} while ({name} < 2);")
        return [start, ("while", name, body)]

    def choice(self, names, settable, depth, in_loop):
        condition = self.condition(names)
        self.emit(f"if ({condition}) {{")
        yes, no = self.block(names, settable, depth + 1, 3, in_loop), []
        if in_loop and self.random.random() < 0.4:
            word = self.random.choice(["break", "continue"])
            yes.append(("leave", self.emit(f"{word};"), word))
        if self.random.random() < 0.5:
            self.emit("} else {")
            no = self.block(names, settable, depth + 1, 2, in_loop)
        self.emit("}")
        return [("if", condition, yes, no)]

    def block(self, names, settable, depth, length, in_loop):
        names, settable, body = list(names), list(settable), []
        for _ in range(self.random.randint(1, length) if depth else length):
            pick, target = self.random.random(), self.random.choice(settable)
            if pick < 0.25:
                name = self.fresh(self.random.choice("vvb"))
                body.append(self.declare(name, self.value_for(name, names)))
                names.append(name)
                settable += [name] * self.random.randint(0, 2)
            elif pick < 0.33 and target[0] != "b":
                test, a, b = self.condition(names), self.expression(names), self.expression(names)
                line = self.emit(f"{target} = {test} ? {a} : {b};")
                body.append(("set", line, target, f"({a}) if {test} else ({b})"))
            elif pick < 0.68 or depth > 2:
                value = self.value_for(target, names)
                body.append(("set", self.emit_plain(f"{target} = {value};"), target, value))
            elif pick < 0.85:
                body += self.choice(names, settable, depth, in_loop)
            else:
                body += self.loop(names, settable, depth)
        if depth and self.random.random() < 0.3:
            return body
        line = self.emit(f"out[threadIdx.x] += {self.random.choice(names)};")
        return [*body, ("store", line)]

    def trace(self, thread, p, q):
        """The line and the variables before each plain statement that a thread runs."""
        self.values, self.steps, self.thread = {"p": p, "q": q}, [], thread
        self.run(self.body)
        return self.steps

    def value(self, text):
        known = {"twice": lambda x: 2 * x, "inlined": lambda x: x + 5, **self.values}
        text = text.replace("(int)threadIdx.x", str(self.thread))
        return wrapped(eval(re.sub("^!", "not ", text), known))

    def run_loop(self, kind, name, body):
        self.values.setdefault(name, 0)
        while self.values[name] < 2:
            try:
                self.run(body)
            except LeaveError as leave:
                if str(leave) == "break":
                    break
            self.values[name] += kind == "for"
        if kind == "for":
            del self.values[name]

    def run(self, body):
        outer, line = set(self.values), 0
        try:
            for kind, *parts in body:
                if kind == "if":
                    self.run(parts[1] if self.value(parts[0]) else parts[2])
                elif kind in ("for", "while"):
                    self.run_loop(kind, *parts)
                else:
                    if parts[0] != line:
                        self.steps.append((line := parts[0], dict(self.values)))
                    if kind == "leave":
                        raise LeaveError(parts[1])
                    if kind != "store":
                        self.values[parts[1]] = self.value(parts[2])
        finally:
            self.values = {name: value for name, value in self.values.items() if name in outer}


def program(seeds):
    """Its text, and its kernels, which it launches with 32 threads and p = 3, q = 4."""
    lines = [
        "__device__ __noinline__ int twice(int x) { return 2 * x; }",
        "__device__ __forceinline__ int inlined(int x) { return x + 5; }",
    ]
    kernels = {f"kernel{seed}": Kernel(f"kernel{seed}", seed, lines) for seed in seeds}
    lines.append("int main() { int *out; cudaMalloc(&out, 128); cudaMemset(out, 0, 128);")
    lines += [f"{name}<<<1, 32>>>(out, 3, 4);" for name in kernels]
    return "\n".join([*lines, "cudaFree(out); }", ""]), kernels
