#!/usr/bin/python3
"""Hold a build of orogen against the released one: the same options, JSON keys, ground and pictures."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

PATHS = ["tess", "mesh", "classic", "cdlod", "bintree", "tin"]
RELEASED_COMMIT = "3ff601c"
SIZE = "--size=320x180"
# On flow: from the ground, low, straight down, through a long lens, and ten thousand kilometres out.
CAMERAS = [
    ["--eye=-13700,20120,78", "--target=-13760,20300,112"],
    ["--eye=-13000,18600,160", "--target=-14000,23000,1000", "--time=7"],
    ["--eye=500,300,9000", "--target=500,300,0"],
    ["--eye=0,0,2500", "--target=-14000,23000,1000", "--fov=8"],
    ["--eye=1e7,-1e7,3000", "--target=1.0003e7,-1e7,1500"],
]
SWITCHES = [["--wireframe"], ["--show=error"], ["--shading=forward", "--boxes"]]
STYLES = ["--bare", "--no-plants"]
TINY = ["perlin", "--perlin-size=65", "--size=64x36", "--frames=1"]
DOCUMENTS = [
    ["devices"],
    ["info", "perlin", "--at=1,1"],
    ["render", *TINY, "--output=keys.png"],
    ["audit", *TINY],
    ["profile", *TINY, "--rounds=1", "--no-features"],
    ["compare", *TINY, "--rounds=1", "--as-set"],
]

# The builds may choose other triangles within the bound. So depths match if they differ by less than this share.
DEPTH_TOLERANCE = 0.02
# The share of pixels that may not: a silhouette moves by up to a pixel.
MOST_WRONG_DEPTHS = 0.03
# The mean difference of a channel, in steps of 1/255.
MOST_COLOR_DIFFERENCE = 2.0


def run(orogen: str, arguments: list[str], folder: Path) -> str:
    return subprocess.run([orogen, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def options(orogen: str, folder: Path) -> set[str]:
    """Every command's every option."""
    listing = run(orogen, ["--help"], folder).split("Commands:")[1].split("\n\n")[0]
    commands = [name for name in re.findall(r"^  (\w+)", listing, re.MULTILINE) if name != "help"]
    helps = {command: run(orogen, [command, "--help"], folder) for command in commands}
    return {f"{command} {option}" for command, text in helps.items() for option in re.findall(r"--[\w-]+", text)}


def keys(value: object, path: str) -> Iterator[str]:
    """The path of every key in a JSON document."""
    yield path
    if isinstance(value, dict):
        for key, member in value.items():
            yield from keys(member, f"{path}.{key}")
    elif isinstance(value, list):
        for member in value:
            yield from keys(member, f"{path}[]")


def interface(orogen: str, folder: Path) -> set[str]:
    found = options(orogen, folder)
    for command in DOCUMENTS:
        found.update(keys(json.loads(run(orogen, [*command, "--json"], folder)), command[0]))
    return found


def released_scenes(folder: Path) -> list[Path]:
    """The examples as they were released. Today's may be of a version that the released program refuses."""
    archive = folder / "scenes.tar"
    command = ["git", "archive", f"--output={archive}", RELEASED_COMMIT, "docs/scenes"]
    subprocess.run(command, cwd=Path(__file__).parent.parent, check=True)
    shutil.unpack_archive(archive, folder)
    return sorted((folder / "docs" / "scenes").glob("*.toml"))


def views(terrains: list[str], scenes: list[Path]) -> Iterator[list[str]]:
    for path in PATHS:
        drawn = [f"--path={path}"]
        yield from ([*drawn, *camera, "--bare"] for camera in CAMERAS)
        yield from ([*drawn, "perlin", "--bare", *switches] for switches in SWITCHES)
        yield from ([*drawn, terrain, style] for terrain in ["perlin", *terrains] for style in STYLES)
        yield from ([*drawn, str(scene), "--no-plants", "--grass=none"] for scene in scenes)
        yield [*drawn, *CAMERAS[0], "--no-plants", "--grass=none"]


def differences(builds: list[str], view: list[str], folder: Path) -> tuple[float, float]:
    """The share of depths that differ, and the mean difference in colour."""
    depths, pictures = [], []
    for orogen in builds:
        run(orogen, ["render", *view, SIZE, "--output=a.png", "--depth=a.npy"], folder)
        depths.append(np.load(folder / "a.npy"))
        pictures.append(np.asarray(Image.open(folder / "a.png"), dtype=float))
    wrong = ~np.isclose(depths[0], depths[1], rtol=DEPTH_TOLERANCE, atol=0)
    return float(wrong.mean()), float(np.abs(pictures[0] - pictures[1]).mean())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="the released program")
    parser.add_argument("new", type=Path, help="the program to check")
    parser.add_argument("terrains", type=Path, nargs="*", help="more terrains to draw")
    arguments = parser.parse_args()
    builds = [str(build.resolve()) for build in (arguments.released, arguments.new)]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lost = sorted(interface(builds[0], folder) - interface(builds[1], folder))
        print(f"options and JSON keys that are gone: {', '.join(lost) or 'none'}", flush=True)
        failures = len(lost)
        for view in views([str(terrain.resolve()) for terrain in arguments.terrains], released_scenes(folder)):
            wrong, color = differences(builds, view, folder)
            shows_triangles = any(switches[-1] in view for switches in SWITCHES)
            # The natural style is free to improve, so only its ground is held.
            keeps_colors = ("--bare" in view or "--path=classic" in view) and not shows_triangles
            matches = wrong <= MOST_WRONG_DEPTHS and (color <= MOST_COLOR_DIFFERENCE or not keeps_colors)
            failures += not matches
            verdict = "ok  " if matches else "FAIL"
            print(f"{verdict} {wrong:8.4%} of depths, {color:6.3f} in colour: {' '.join(view)}", flush=True)
    print(f"{failures} differences")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
