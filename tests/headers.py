"""Checks that the generator reads two MPICH headers alike. It takes a C compiler and the headers' folders."""
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "libbdmpi/api"))
from generator.header import read_header  # noqa: E402
from generator.roles import translated  # noqa: E402


def translation(call):
    return [translated(call, parameter, str) for parameter in call.parameters]


ours, later = (read_header(sys.argv[1], Path(folder)).functions for folder in sys.argv[2:])
assert len(ours) > 500
assert not ours.keys() - later.keys(), f"a build on the later header would lack {ours.keys() - later.keys()}"
differing = {name: translation(later[name]) for name in ours
             if translation(ours[name]) != translation(later[name])}
assert not differing, differing
assert "MPIX_Stream_create" not in later, "a probe would take the stub of a later extension to work"
