"""Runs programs, and reads figures from what they print."""
import re
import subprocess
from collections.abc import Iterable


class Failure(Exception):
    pass


def run(*command: object) -> subprocess.CompletedProcess[str]:
    words = list(map(str, command))
    result = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if result.returncode != 0:
        raise Failure(f"{' '.join(words)} ended with status {result.returncode}:\n{result.stderr}")
    return result


def word(pattern: str, text: str) -> str:
    match = re.search(pattern, text, re.MULTILINE)
    if match is None:
        raise Failure(f"nothing matches '{pattern}' in:\n{text}")
    return match[1]


def figure(pattern: str, text: str) -> float:
    return float(word(pattern, text).replace(",", ""))


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*names: object) -> None:
    print_row(names)
    print("|---" * len(names) + "|")
