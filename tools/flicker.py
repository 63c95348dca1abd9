#!/usr/bin/python3
"""Measure how much a slow pan over forest flickers, in one build of orogen against another.

Each build renders the same frames, about a quarter of a pixel apart, with no clouds. Steady motion leaves a frame equal
to the mean of its two neighbours. Flicker is what is left: the mean difference from that, in steps of 1/255.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

# Of version 1, so that every build grows the same trees.
SCENE = "version = 1\n[look]\nclouds = 0\n"
FLIGHT = """version = 1
keys = [
  { time = 0, eye = [-13000, 18600, 260], target = [-13200, 19600, -100] },
  { time = 0.1, eye = [-13000, 18600, 260], target = [-13196, 19601, -100] },
]"""
# Another dither alone moves the figure by a few percent.
MOST_RATIO = 1.05


def flicker(orogen: str) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "forest.toml").write_text(SCENE)
        (folder / "pan.flight").write_text(FLIGHT)
        arguments = ["render", "forest.toml", "--flight=pan.flight", "--size=640x360", "--output=pan.png"]
        subprocess.run([Path(orogen).resolve(), *arguments], cwd=folder, check=True, capture_output=True)
        frames = np.stack([np.asarray(Image.open(file), dtype=float) for file in sorted(folder.glob("pan-*.png"))])
    return float(np.abs(frames[1:-1] - (frames[:-2] + frames[2:]) / 2).mean())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours")
    parser.add_argument("released")
    given = parser.parse_args()
    ours, released = flicker(given.ours), flicker(given.released)
    print(f"flicker {ours:.2f} against {released:.2f}: {ours / released:.2f} times, and at most {MOST_RATIO:.2f}")
    return int(ours > MOST_RATIO * released)


if __name__ == "__main__":
    sys.exit(main())
