"""Measures the pages that pages.sh has written in the working folder."""

import itertools
import json
import math
import re
from pathlib import Path

from browser import Browser

NAME = "<img src=x onerror=alert(1)>.cu"
CARD = '<b>"Mine"</b>, not validated'
MICROSECONDS = {"µs": 1, "ms": 1e3, "s": 1e6}


def line(word, file=0):
    """The selector of the line whose comment is this word."""
    lines = Path([NAME, "pictures.cuh"][file]).read_text().splitlines()
    number = next(i for i, text in enumerate(lines, 1) if text.endswith(f"// {word}"))
    return f"#line-{file}-{number}"


def texts(browser, selector):
    return [found["text"] for found in browser.find(selector)]


def overlap(a, b, low="left", high="right"):
    return min(a[high], b[high]) - max(a[low], b[low]) > 0.5


def collide(a, b):
    return overlap(a, b) and overlap(a, b, "top", "bottom")


def centre(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def time_of(text):
    amount, unit = re.search(r"([\d.]+) (µs|ms|s)", text).groups()
    return float(amount) * MICROSECONDS[unit]


def opacity(box):
    parts = re.findall(r"[\d.]+", box["background"])
    return float(parts[3]) if len(parts) == 4 else 1


def check_text_stays_text(browser):
    assert browser.evaluate("document.title") == f"profile: {NAME}"
    assert browser.evaluate("document.querySelectorAll('script, img, [onerror], h2 b').length") == 0
    assert '<script>document.title = "taken"</script>' in texts(browser, "#line-0-2")[0]
    assert "scale<12>" in texts(browser, ".kernel code")
    assert all(f"estimated for {CARD}" in text for text in texts(browser, "h2:not(#warnings)"))
    # A fetch that the policy stopped would be logged.
    assert not browser.events_named("Log.entryAdded")
    assert browser.evaluate("[...document.links].every(a => document.querySelector(a.hash))")


def check_summary(browser, profile):
    assert math.isclose(
        time_of(texts(browser, ".figure")[0]), profile["estimated_us"], rel_tol=0.01
    )
    shown = texts(browser, ".kernel > summary b")
    for text, kernel in zip(shown, profile["kernels"], strict=True):
        assert math.isclose(time_of(text), kernel["estimated_us"], rel_tol=0.01)
    rows = browser.find("[open].kernel:nth-child(1 of [open]) .bounds .number")
    bars = browser.find("[open].kernel:nth-child(1 of [open]) .bounds .bar")
    assert len(bars) > 1
    for row, bar in zip(rows, bars, strict=True):
        share = time_of(row["text"]) / time_of(rows[0]["text"])
        assert abs(bar["width"] / bars[0]["width"] - share) < 0.03, row


def check_roofline(browser, chart, kernels):
    """`kernels` gives the roof of each."""
    slope = browser.find(f"{chart} .roof.dram")[0]
    frame = browser.find(f"{chart} .frame")[0]
    points = browser.find(f"{chart} .point")
    assert {point["text"].split("\n")[0] for point in points} == set(kernels)
    for point in points:
        x, y = centre(point)
        roof = browser.find(f"{chart} .roof.{kernels[point['text'].splitlines()[0]]}")[0]
        on_slope = slope["bottom"] - (x - slope["left"]) / slope["width"] * slope["height"]
        assert max(roof["top"], on_slope) < y < frame["bottom"], point
        assert frame["left"] < x < frame["right"], point

    labels = browser.find(f"{chart} .label")
    assert {text.split()[0] for text in texts(browser, f"{chart} .name")} == set(kernels)
    for a, b in [*itertools.combinations(labels, 2), *itertools.product(labels, points)]:
        assert not collide(a, b), (a, b)
    assert all(frame["left"] <= box["left"] and box["right"] <= frame["right"] for box in labels)


def check_rooflines(browser, profile):
    scales = {f"scale<{i}>": "fp32" for i in range(1, 13)}
    check_roofline(browser, "#flops", {**scales, "iterate": "fp64", "tensors": "tensor"})
    integers = dict.fromkeys(("columns", "patterns", "spills"), "issue")
    check_roofline(browser, "#instructions", integers)
    # By the card's file: 40 multiprocessors at 1.59 GHz, with 64 and 2 lanes.
    assert {"fp32: 8.14 TFLOP/s", "fp64: 254 GFLOP/s"} <= set(texts(browser, "#flops .label"))

    # 1,024 threads make 200 multiply-adds each. The two roofs give the scale.
    time = next(k["on_card_us"] for k in profile["kernels"] if k["name"] == "iterate")
    fp32, fp64, point = (
        centre(browser.find(f"#flops {part}")[0])[1]
        for part in (".roof.fp32", ".roof.fp64", ".point.fp64")
    )
    speed = 254.4e9 / 32 ** ((point - fp64) / (fp64 - fp32))
    assert math.isclose(speed, 1024 * 1000 * 2 / time * 1e6, rel_tol=0.03), speed


def check_timeline(browser):
    assert texts(browser, ".row > span") == ["", "default stream", "stream 1", "stream 2", "host"]
    copy = browser.find(".operation.copy_to_device")[0]
    kernels = {box["text"]: box for box in browser.find(".operation.launch")}
    assert len(kernels) == 17
    assert overlap(copy, kernels["columns"]) and not collide(copy, kernels["columns"])
    assert not overlap(copy, kernels["patterns"])
    assert copy["background"] != kernels["columns"]["background"]
    assert kernels["scale<3>"]["title"].startswith("scale<3>\n")
    first, second = browser.find(".ticks span")[:2]
    scale = time_of(second["text"]) / (second["left"] - first["left"])
    assert math.isclose(copy["width"] * scale, time_of(copy["title"]), rel_tol=0.02)


def check_shading(browser):
    assert "goes to spilled registers" in texts(browser, ".shaded > p")[0]
    for shares, hottest in (("all", line("copy")), ("kernels", line("doubles", 1))):
        lines = browser.find(".line[style]")
        percents = [float(t[:-1] or 0) for t in texts(browser, f".line[style] .of-{shares}")]
        ranked = sorted(zip(percents, map(opacity, lines), strict=True))
        assert [shade for _, shade in ranked] == sorted(shade for _, shade in ranked)
        assert f"#{max(lines, key=opacity)['id']}" == hottest
        assert 80 < sum(percents) < 103  # the rest is the spills
        browser.click("#only-kernels")
    assert opacity(browser.find(line("copy"))[0]) == 0


def choose(browser, word):
    """Returns what starts a selector for the line's pictures."""
    if not browser.find(f"{line(word)} ~ .warp"):
        browser.click(line(word))
    return f"{line(word)} ~ .warp "


def check_sectors(browser):
    for word, sectors, used, gaps in (
        ("strided", 32, 128, 31),
        ("contiguous", 4, 128, 0),
        ("shifted", 5, 128, 0),
        ("uniform", 1, 4, 0),
        ("pixels", 3, 32, 0),
    ):
        picture = choose(browser, word)
        moved, lanes = browser.find(picture + ".sector"), browser.find(picture + ".lanes rect")
        assert len(moved) == sectors and len(browser.find(picture + ".gap")) == gaps, word
        assert round(32 * sum(box["width"] for box in lanes) / moved[0]["width"]) == used, word
        assert all(any(collide(lane, sector) for sector in moved) for lane in lanes), word
        assert f"uses {used} of the {32 * sectors:,} bytes" in texts(browser, picture)[0], word


def check_banks(browser):
    for word, passes, banks, boxes, waiting in (
        ("column", 32, {0}, 32, 31),
        ("padded", 1, range(32), 32, 0),
        ("broadcast", 1, {7}, 1, 0),
        ("bytes", 1, range(8), 8, 0),
        ("shorts", 2, range(0, 32, 2), 32, 16),
        ("wide", 2, range(32), 32, 0),
        ("pairs", 1, range(32), 16, 0),
        ("quads", 8, [bank for bank in range(32) if bank % 8 < 4], 32, 16),
        ("turns", 8, range(4), 32, 28),
    ):
        picture = choose(browser, word)
        lanes, columns = browser.find(picture + ".lanes rect"), browser.find(picture + "rect.idle")
        busy = {i for i, column in enumerate(columns) if any(overlap(column, b) for b in lanes)}
        assert (len(lanes), busy) == (boxes, set(banks)), word
        assert len({round(box["top"]) for box in lanes}) == passes, word
        assert len(browser.find(picture + ".lanes.waits")) == waiting, word
        assert not any(collide(a, b) for a, b in itertools.combinations(lanes, 2)), word
        assert texts(browser, picture + ".cost")[0].split()[0] == str(passes), word
    assert set(texts(browser, choose(browser, "both") + ".chip")) == {"shared load", "global store"}


def check_keyboard(browser):
    browser.evaluate(f"document.querySelector('{line('column')}').focus()")
    browser.press("Tab")
    assert not browser.find(f"{line('padded')} ~ .warp")
    browser.press("Enter")
    assert texts(browser, f"{line('padded')} ~ .warp .cost") == ["1 pass"]


def check_screens(browser):
    def page_colour():
        return sum(map(int, re.findall(r"\d+", browser.find(".card")[0]["background"])))

    assert page_colour() > 700
    browser.emulate(scheme="dark")
    assert page_colour() < 200
    browser.emulate(scheme="dark", media="print")
    assert page_colour() > 700
    browser.emulate(width=380)
    assert browser.evaluate("document.documentElement.scrollWidth") == 380
    assert all(box["right"] <= 380 for box in browser.find(".kernel .number, .line code"))


def check_crowd(browser):
    rows = texts(browser, ".row:not(.axis) > span")
    assert len(rows) == 103 and rows[-3:] == ["GPU 0, stream 100", "GPU 1, default", "host"], rows
    assert len(browser.find(".operation")) == 2000
    assert "the first 2,000 of 2,107 operations" in texts(browser, ".timeline figcaption")[0]
    assert browser.find(".window")[0]["height"] < 600

    def spacing():
        first, second = browser.find(".row:nth-child(3) .operation")[:2]
        assert first["width"] >= 1
        return second["left"] - first["left"]

    whole = spacing()
    browser.click("#zoom-64")
    assert math.isclose(spacing(), 64 * whole, rel_tol=0.01)
    ticks = browser.find(".ticks span")
    assert len(ticks) > 100 and not any(overlap(a, b) for a, b in itertools.pairwise(ticks))


def check_set(browser):
    rows = texts(browser, "#yardsticks td:first-child")
    assert {"this run", "solution.cu", "tuned.cu"} <= set(rows), rows
    # The page opens on the costliest line that touches memory, and the advice leads there.
    assert len(browser.find(".source details[open]")) == 1
    assert any("a 32-way conflict" in text for text in texts(browser, ".warp"))
    browser.click(".advice a")
    target = browser.find("[open] > summary:target")[0]
    assert "tile[x][y]" in target["text"] and 0 < target["top"] < 800
    assert opacity(target) == max(map(opacity, browser.find(".line")))


def main():
    profile = json.loads(Path("program.json").read_text())["profile"]
    with Browser() as browser:
        browser.open("program.html")
        check_text_stays_text(browser)
        check_summary(browser, profile)
        check_rooflines(browser, profile)
        check_timeline(browser)
        check_shading(browser)
        check_keyboard(browser)
        check_sectors(browser)
        check_banks(browser)
        check_screens(browser)
        browser.open("crowd.html")
        check_crowd(browser)
        browser.open("set.html")
        check_set(browser)


main()
