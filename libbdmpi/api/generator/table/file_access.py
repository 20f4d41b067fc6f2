from ..model import Row

TITLE = "File access"

# The end of a call's name, its bits of Access, and where it accesses.
PLACES = [
    ("", "0", "at this rank's pointer"),
    ("_at", "kAtOffset", "at an offset"),
    ("_shared", "kShared", "at the shared pointer"),
    ("_all", "kCollective", "on all members, each at its own pointer"),
    ("_at_all", "kAtOffset|kCollective", "on all members, each at an offset"),
    ("_ordered", "kShared|kCollective",
     "on all members, in rank order at the shared pointer"),
]


def access_rows(verb: str, suffix: str, bits: str, place: str) -> list[Row]:
    name = f"{verb}{suffix}"
    form = f"file(fh) {'kWrite|' if verb == 'write' else ''}{bits}"
    offset = "offset" if "kAtOffset" in bits else "0"
    arguments = f"{form} {offset} data(buf,count,datatype)"
    rows = [Row(f"File_{name}", f"{arguments} file_status(status)",
                f"{verb} {place}", core="file_access")]
    if suffix != "_ordered":
        rows.append(Row(f"File_i{name}", f"{arguments} pointer(request)",
                        f"start a File_{name}", core="file_start"))
    if "kCollective" in bits:
        rows += [Row(f"File_{name}_begin", arguments,
                     f"begin a split File_{name}", core="file_begin"),
                 Row(f"File_{name}_end", f"{form} file_status(status)",
                     f"end a split File_{name}", core="file_end")]
    return rows


ROWS = [
    *(row for place in PLACES for verb in ["read", "write"]
      for row in access_rows(verb, *place)),
    Row("File_seek", "file(fh) offset whence", "move this rank's pointer"),
    Row("File_seek_shared", "file(fh) offset whence",
        "move the shared pointer, on all members"),
    Row("File_get_position", "file(fh) pointer(offset)",
        "get this rank's pointer, in etypes"),
    Row("File_get_position_shared", "file(fh) pointer(offset)",
        "get the shared pointer, in etypes"),
    Row("File_get_byte_offset", "file(fh) offset pointer(disp)",
        "turn an offset in the view into one in the file"),
]
