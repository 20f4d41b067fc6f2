"""Which columns of a table are the ends and the weights of its edges."""
from dataclasses import dataclass
from typing import Any

from .errors import UsageError

Column = str | int

END_NAMES = (("source", "target"), ("src", "dst"), ("from", "to"))
WEIGHT_NAMES = ("weight", "weights", "match_probability", "cost", "distance", "dist", "length")


def position_of(column: Column, names: list[Any]) -> int:
    """A label comes before a position, since pandas has numbers as labels."""
    if column in names:
        return names.index(column)
    if isinstance(column, int) and 0 <= column < len(names):
        return column
    raise UsageError(f"there is no column {column!r}; there are " + ", ".join(map(repr, names)))


def csv_line(fields: list[str]) -> str:
    return ",".join('"' + field.replace('"', '""') + '"' for field in fields)


@dataclass(frozen=True)
class Columns:
    """The user's choice. `weight` may also be True for required, False for ignored and None for not said."""

    source: Column | None
    target: Column | None
    weight: Column | None

    def __post_init__(self) -> None:
        if (self.source is None) != (self.target is None):
            raise UsageError("source and target go together")

    @property
    def weight_column(self) -> Column | None:
        return None if isinstance(self.weight, bool) else self.weight

    def ends_in(self, names: list[Any]) -> list[int] | None:
        """None if that would be a guess."""
        if self.source is not None and self.target is not None:
            return [position_of(self.source, names), position_of(self.target, names)]
        lower = [str(name).lower() for name in names]
        for pair in END_NAMES:
            if all(name in lower for name in pair):
                return [lower.index(name) for name in pair]
        weight = self.weight_in(names)
        others = [position for position in range(len(names)) if position != weight]
        return others if len(others) == 2 else None

    def weight_in(self, names: list[Any]) -> int | None:
        """As in the command, a column is taken for its name only if the ends were not named either."""
        if self.weight_column is not None:
            return position_of(self.weight_column, names)
        lower = [str(name).lower() for name in names]
        is_sought = self.weight is True or (self.weight is None and self.source is None)
        return next((lower.index(name) for name in WEIGHT_NAMES if is_sought and name in lower), None)

    def positions_in(self, names: list[Any]) -> list[int]:
        ends, weight = self.ends_in(names), self.weight_in(names)
        if ends is None:
            raise UsageError("source and target must say which columns are the ends of the edges; there are "
                             + (", ".join(map(repr, names)) or "none"))
        if weight is None and self.weight is True:
            raise UsageError("no column is called weight; pass the name of the one that has the weights")
        return ends if weight is None else [*ends, weight]

    def passed_over(self, names: list[Any]) -> list[Any]:
        """The columns that might have been meant as weights, if none is."""
        used = self.positions_in(names)
        is_open = self.weight is None and len(used) == 2
        return [name for position, name in enumerate(names) if is_open and position not in used]

    def for_command(self, names: list[Any] | None) -> str | None:
        """The value of --columns, given the names of the file's columns if those are known."""
        if self.source is None and self.weight_column is None:
            return None
        if names is None and self.source is None:
            raise UsageError("for this file, a weight column needs source and target too")
        chosen = [column for column in (self.source, self.target, self.weight_column) if column is not None]
        if names is not None and (self.source is None or any(str(column).isdigit() for column in chosen)):
            chosen = list(self.positions_in(names)[:3 if self.weight_column is not None else 2])
        for column in chosen:
            if isinstance(column, str) and column.isdigit():
                raise UsageError(f"the name {column!r} would be read as a position; pass the column's "
                                 "position as a number, from 0")
        return csv_line([column if isinstance(column, str) else str(column + 1) for column in chosen])
