"""The workloads' sizes. The constants are those of the generators in examples/."""
from dataclasses import dataclass

NAMES = ("pagerank", "kmeans", "sgd-random", "sgd-rows")


@dataclass(frozen=True)
class Workload:
    name: str
    program: str
    options: str
    data: int  # Bytes that last from one iteration to the next, and that each reads.
    changed: int  # Those of them that an iteration changes.


def sized(name: str, cap: int, times: int, bands: int) -> Workload:
    """With data of about `times` the cap."""
    data = cap * times
    if name == "pagerank":
        # Each running rank holds a double for every vertex, which takes up to an eighth of the cap.
        scale = (cap // 64).bit_length() - 1
        degree = ((data >> scale) - 16) // 4
        return Workload(name, name, f"--scale {scale} --degree {degree}", (4 * degree + 16) << scale,
                        8 << scale)
    if name == "kmeans":
        row_bytes, centroid_bytes = 64 * 8 + 4 + 1, 10240 * 100 * 4
        rows = (data - centroid_bytes) // row_bytes
        return Workload(name, name, f"--rows {rows}", data, rows + centroid_bytes)
    factor_bytes, columns = 20 * 4, 16384
    rows = (data - columns * factor_bytes) // (256 * 12 + factor_bytes)
    return Workload(name, "sgd", f"--rows {rows} --bands {bands} --order {name.removeprefix('sgd-')}", data,
                    (rows + columns) * factor_bytes)
