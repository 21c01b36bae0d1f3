"""What the debugger says that variables and expressions are."""

import re
import unittest

import random_kernels
from drivers import PROGRAMS, DebuggerTest, line_of

TOUR, NAMES = PROGRAMS / "tour.cu", PROGRAMS / "names.cu"

# In thread (5,2) of block 1, in the second launch, just before its result is stored.
EXPRESSIONS = {
    "cell": "21",
    "sum": str(-120 + 2 * 123 - 3 * 126 + 5 + 1 + 25),
    "threadIdx": "{x = 5, y = 2, z = 0}",
    "blockIdx.x * blockDim.y + gridDim.x + warpSize": "49",
    "CELLS / TILE + FACTOR": "11",
    "parity": "ODD",
    "parity == ODD ? 1.5 : 2": "1.5",
    "quarter": "1.25",
    "eighth * 2": "-1.25",
    "weights": "{-1, 2, -3}",
    "tile[y]": "{48, 51, 54, 57, 60, 63, 66, 69}",
    "tile[0][x]@x-2": "{15, 18, 21}",
    "*(&tile[1][1] - 1) + 1[*tile]": "27",
    "&tile[2][0] - &tile[0][3]": "13",
    "point->self->self->id": "-7",
    "(*point).y / point->x": "1.3333334",
    "out[9 * CELLS - 2]@4": "{0, 0, <undefined>, <undefined>}",
    "out[10 * CELLS - 1]@3": "{<undefined>, <2 out of bounds>}",
    "out[9 * CELLS] + 1": "<undefined>",
    "x > 9 && out[-1] > 0 || !y": "false",
    "-7 / 2 * 10 + -7 % 2": "-31",
    "-1 < 0u": "false",
    "0xffffffff + 1": "0",
    "1ul << 40 >> 38 | 0b11 ^ 010": "15",
    "(unsigned char)~x + (int)-2.9": "248",
    "(char)('a' + x)": "102 'f'",
    "sizeof(Point) + sizeof tile": "280",
    "/x cell": "0x15",
    "/t x": "101",
    "/x 1.0f": "0x3f800000",
    "$1 + $": "22",
}

IN_KERNEL = {
    "WIDTH * 2": "12",
    "AT(2, 1) + GIVEN * ALSO": "12",
    "CHOSEN * 10 + LATE": "72",
    "A + B * 10 + C * 100": "321",
    "v * 100 + outer::v * 10 + outer::deep::v": "312",
    "hidden": "4",
    "(Mode)1": "Mode::FAST",
    "(int)Mode::FAST": "1",
    "sizeof(T) + (T)1 / N": "4.25",
    "(long)1e30": str(2**63 - 1),
    "(int)-1e30": str(-(2**31)),
    "(unsigned)-3.5": "0",
}

REFUSALS = {
    "out[640]": "out of bounds: that would be element 640 of the 640 in `out`",
    "tile[-1][0] + 1": "element -8 of the 64 in shared `tile`",
    "*(int *)0": "0x0 is in no memory",
    "1 / (x - 5)": "divides by zero",
    "cel": "Did you mean 'cell'?",
    "k": "it is not in scope",
    "point->z": "no member 'z'",
    "x = 1": "nothing can be assigned",
    "fibonacci(3)": "cannot call fibonacci",
    "*x": "does not point",
    "&cell": "has no address",
    "sum % 2": "takes integers",
    "tile[0.5]": "must be an integer",
    "cell@2": "after the first element",
    "out[0]@0": "count after @",
    "(x + ": "a value is missing",
    "x y": "where 'y' does",
    "99999999999999999999": "no number of 64 bits",
    "$99": "nothing has been printed",
    "/q x": "the formats are",
    "(" * 100 + "1": "nested too deeply",
    "+".join("x" * 90): "too long",
    "x \N{NO-BREAK SPACE} é": "should stand where",
}


class Values(DebuggerTest):
    def test_expressions(self):
        terminal = self.terminal(TOUR)
        where = "round == 1 && blockIdx.x == 1 && x == 5 && threadIdx.y == 2"
        terminal(f"break {line_of(TOUR, 'result')} if {where}")
        terminal("run")
        self.assertEqual({text: terminal.value(text) for text in EXPRESSIONS}, EXPRESSIONS)
        for text, reason in REFUSALS.items():
            self.assertRegex(terminal(f"print {text}"), f"^error: .*{re.escape(reason)}")
        self.assertRegex(
            terminal.value("out + 3"), r"^\(double \*\) 0x\w+ <element 3 of the 640 in"
        )
        self.assertRegex(terminal.value("*point"), r"^{{id = -7}, x = 3, y = 4, self = 0x\w+}$")
        self.assertEqual(terminal("whatis &tile[1]"), "type = int (*)[8]\n")

    def test_names(self):
        terminal = self.terminal(NAMES, "-DGIVEN=2+1,ALSO")
        terminal("break inner")
        terminal("break work<4,float>")
        terminal("run")
        self.assertEqual({text: terminal.value(text) for text in IN_KERNEL}, IN_KERNEL)
        self.assertIn("there is no `UNSET`", terminal("print UNSET"))
        self.assertIn("several variables are called `twin`", terminal("print twin"))
        terminal("continue")
        self.assertEqual((terminal.value("v * 10 + ::v"), terminal.value("LATE")), ("23", "1"))
        self.assertIn("Value returned is $", terminal("finish"))
        self.assertEqual(terminal.value("$"), "2")

    def test_the_lane_whose_atomic_has_its_way(self):
        terminal = self.terminal(NAMES)
        terminal(f"break {line_of(NAMES, 'end')}")
        terminal("run")
        self.assertIn("thread (0,0,0)", terminal("who out[1]"))
        self.assertIn("thread (6,0,0)", terminal("who out[2]"))
        self.assertIn("written by cudaMemset", terminal("who out[3]"))
        terminal("watch out[2]")
        self.assertIn("thread (6,0,0)", terminal("reverse-continue"))

    def test_variables_in_random_kernels(self):
        text, kernels = random_kernels.program(range(16))
        (self.folder / "random.cu").write_text(text)
        lines, script = text.splitlines(), []
        for name, kernel in kernels.items():
            script += ["delete", f"break {name} if threadIdx.x == 5", "run"]
            script += ["info args", "info locals", "next"] * (3 * len(kernel.trace(5, 3, 4)) + 10)
        runs = self.cs344("debug", "random.cu", input="\n".join(script)).split("\nBreakpoint ")
        runs = [run for run in runs if re.match(r"\d+, ", run)]
        self.assertEqual(len(runs), len(kernels))

        known = total = 0
        for kernel, run in zip(kernels.values(), runs):
            stops = re.findall(r"^(\d+)\t.*\n((?:\w+ = .*\n)*)", run.split("has ended")[0], re.M)
            # The compiler leaves some statements out, so the debugger's are among the true ones.
            expected = iter(kernel.trace(5, 3, 4))
            for line, listing in stops:
                if re.match(r"if|for|while|do|}", lines[int(line) - 1]):
                    continue
                values = next(values for at, values in expected if at == int(line))
                listing = listing.replace("true", "1").replace("false", "0")
                shown = dict(re.findall(r"(\w+) = (.*)", listing))
                for name, value in values.items():
                    total += 1
                    if shown.get(name, "<optimized out>") != "<optimized out>":
                        self.assertEqual(shown[name], str(value), f"{name} in line {line}")
                        known += 1
        self.assertGreater(known, max(3000, 0.85 * total))


if __name__ == "__main__":
    unittest.main()
