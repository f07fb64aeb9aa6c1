# /// script
# dependencies = ["numpy", "pyshp"]
# ///
"""Makes geoglot/earth/borders.npz from Natural Earth's 1:10m shapefiles (public domain).

    python scripts/make_borders.py FOLDER geoglot/earth/borders.npz

FOLDER holds the three shapefiles named below, at any depth. They are at naturalearthdata.com, and
in conda-forge's `cartopy_offlinedata`; the committed file is from version 0.25.0 of that.
"""

import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapefile
from numpy.typing import NDArray

LAYERS = {
    "land": "ne_10m_land",
    "lakes": "ne_10m_lakes",
    "borders": "ne_10m_admin_0_boundary_lines_land",
}
STEP_DEGREES = 0.005
# In steps. Most of the coast's vertices are fjords and islets that no map here is near enough for.
LEAST_DEVIATION = {"land": 2.5, "lakes": 1.5, "borders": 1.0}
MOST_RANK = 15


def parts(path: Path) -> Iterator[NDArray[np.int64]]:
    """Each ring or line, as (lon, lat) in steps."""
    for record in shapefile.Reader(path, encodingErrors="replace").iterShapeRecords():
        kind = next(v for k, v in record.record.as_dict().items() if k.lower() == "featurecla")
        if kind not in ("Null island", "Lease limit", "Overlay limit") and record.shape.points:
            points = np.rint(np.array(record.shape.points) / STEP_DEGREES).astype(np.int64)
            for start, end in pairwise([*record.shape.parts, len(points)]):
                yield points[start:end]


def deviations(points: NDArray[np.int64], least: float) -> NDArray[np.float64]:
    """The tolerance up to which Douglas and Peucker's (1973) algorithm keeps each vertex."""
    kept = np.zeros(len(points))
    # Land is cut along the date line, and its two sides must meet at every tolerance.
    kept[np.abs(points[:, 0]) == round(180 / STEP_DEGREES)] = np.inf
    kept[[0, -1]] = np.inf
    spans = [(start, end, np.inf) for start, end in pairwise(np.flatnonzero(kept))]
    while spans:
        start, end, most = spans.pop()
        if end - start > 1:
            offsets, chord = points[start + 1 : end] - points[start], points[end] - points[start]
            along = np.clip(offsets @ chord / max(chord @ chord, 1), 0, 1)
            gaps = np.linalg.norm(offsets - along[:, None] * chord, axis=-1)
            if gaps.max() >= least:
                middle = start + 1 + int(gaps.argmax())
                kept[middle] = min(gaps.max(), most)
                spans += [(start, middle, kept[middle]), (middle, end, kept[middle])]
    return kept


def layer(name: str, path: Path) -> dict[str, NDArray]:
    points, ranks = [], []
    for part in parts(path):
        kept = deviations(part, LEAST_DEVIATION[name])
        if np.count_nonzero(kept) >= (2 if name == "borders" else 4):
            points.append(part[kept > 0])
            ranks.append(np.minimum(np.log2(kept[kept > 0]), MOST_RANK).astype(np.uint8))
    moves = np.diff(np.concatenate(points), axis=0, prepend=0).T
    # Small numbers of either sign become small bytes, and like bytes lie together to compress.
    zigzag = np.ascontiguousarray((moves << 1) ^ (moves >> 63), "<u4")
    return {
        f"{name}_moves": np.moveaxis(zigzag.view(np.uint8).reshape(2, -1, 4), -1, 0).copy(),
        f"{name}_ranks": np.concatenate(ranks),
        f"{name}_lengths": np.array([len(part) for part in points], np.int32),
    }


if __name__ == "__main__":
    folder, out = sys.argv[1:]
    arrays = {"step_degrees": np.array(STEP_DEGREES)}
    for name, stem in LAYERS.items():
        arrays |= layer(name, next(Path(folder).rglob(f"{stem}.shp")))
    np.savez_compressed(out, **arrays)
