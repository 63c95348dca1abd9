#!/usr/bin/python3
"""Hold `orogen audit` against an independent surface check, on that check's own views."""

import argparse
import json
import math
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

TOLERANCE = 0.15
SPACING = (68.5, 92.6)
# One path within the bound, and one so coarse that it has holes.
CASES = [("tess", []), ("classic", ["--edge=24"])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orogen", help="the built program")
    parser.add_argument("check", help="surface.py")
    parser.add_argument("file", type=Path, help="a square .hgt, .r16 or .r32 grid")
    args = parser.parse_args()
    check = runpy.run_path(args.check)

    # The check skips voids, and audit judges their filling too, so both get a grid without any.
    heights = check["read_square_grid"](args.file)
    heights[np.isnan(heights)] = 1500.0
    field = check["Field"](heights, *SPACING)
    disagreements = 0
    with tempfile.TemporaryDirectory() as folder:
        args.file, args.size, args.max_error = Path(folder) / "grid.r32", "480x270", 1.0
        args.spacing = ",".join(map(str, SPACING))
        heights.astype("<f4").tofile(args.file)
        for path, args.extra in CASES:
            for camera in check["cameras"](field, 1):
                theirs = check["judge"](field, camera, check["render"](args, path, camera)[0], args.max_error)
                eye, target = (",".join(map(str, point.tolist())) for point in (camera.eye, camera.target))
                command = [args.orogen, "audit", str(args.file), "--json", f"--path={path}", "--resample=bilinear"]
                command += [f"--spacing={args.spacing}", f"--size={args.size}", f"--output={folder}/heat.png"]
                command += [f"--eye={eye}", f"--target={target}", f"--fov={camera.fov}", *args.extra]
                ours = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
                p999, worst, holes = ours["error_px"]["p999"], ours["error_px"]["max"], ours["holes"]
                # The check marches in coarser steps, so audit may find more holes, but never far fewer.
                agree = (
                    math.isclose(p999, theirs.p999, rel_tol=TOLERANCE)
                    and math.isclose(worst, theirs.worst, rel_tol=TOLERANCE)
                    and holes >= (1 - TOLERANCE) * theirs.holes
                    and ours["within_bound"] == theirs.within(args.max_error)
                )
                disagreements += not agree
                print(
                    f"{'ok  ' if agree else 'FAIL'} {path:8}{camera.name:7} audit/check:",
                    f"p99.9 {p999:.3f}/{theirs.p999:.3f}, worst {worst:.3f}/{theirs.worst:.3f},",
                    f"holes {holes}/{theirs.holes}",
                )
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
