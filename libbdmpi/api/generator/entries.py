"""Writes libbdmpi's exported MPI_ calls. See abi/interface.hpp."""

from .code import SKIN, source_file
from .header import Parameter, Prototype
from .later import HANDLE_KINDS

# The same in every interface.
COMMON = {"MPI_Wtime", "MPI_Wtick", "MPI_Pcontrol", "MPI_Aint_add",
          "MPI_Aint_diff", "MPIX_Query_cuda_support", "MPIX_Query_hip_support",
          "MPIX_Query_ze_support"}

TO_INTEGER = ("c2f", "toint")
FROM_INTEGER = ("f2c", "fromint")

# The C++ library of Open MPI 4 defines these itself, on structures that only
# Open MPI has, and calls whichever come first. By their number of parameters.
CXX_HOOKS = {
    "comm_get_type": 1, "errhandler_set_callbacks": 4,
    "new_intercept_state": 4,
    **{f"errhandler_invoke_{kind}": 3 for kind in ("comm", "file")},
    **{f"errhandler_create_{kind}": 1 for kind in ("comm", "win", "file")},
    **{f"attr_create_keyval_{kind}": 6 for kind in ("comm", "win", "type")}}


def is_translated(prototype: Prototype) -> bool:
    """Of MPICH's extensions, Open MPI has those for fault tolerance."""
    return prototype.name not in COMMON and prototype.name.startswith(
        ("MPI_", "MPIX_Comm_"))


def exported(result: str, name: str, parameters: list[str],
             body: list[str]) -> str:
    """MPI_X is a weak alias of PMPI_X, so that a profiler can replace it.

    The labels keep both from clashing with what mpi.h declares.
    """
    listed = ", ".join(parameters)
    return "\n".join([
        f'BDMPI_EXPORT {result} own_{name}({listed}) asm("P{name}");',
        f'BDMPI_EXPORT {result} weak_{name}({listed}) asm("{name}") '
        f'__attribute__((weak, alias("P{name}")));',
        f"{result} own_{name}({listed}) {{",
        *(f"  {line}" for line in body), "}\n"])


def passing_on(name: str, words: list[str]) -> list[str]:
    """It must be a tail call, so that the stand-in sees the call site."""
    kinds = ", ".join("Word" for _ in words)
    return ["static std::atomic<void*> cache;",
            f'if (void* call = foreign_call("{name}", cache)) [[unlikely]]',
            f"  return reinterpret_cast<Word (*)({kinds})>(call)"
            f"({', '.join(words)});"]


def pointer_type(parameter: Parameter) -> str:
    if not parameter.suffix:
        is_function = parameter.type.endswith("_function")
        return parameter.type + ("*" if is_function else "")
    return f"{parameter.type} (*){parameter.suffix.removeprefix('[]')}"


def entry(prototype: Prototype) -> str:
    name = prototype.name
    names = [each.name for each in prototype.parameters]
    if not is_translated(prototype):
        return exported(
            prototype.result, name, list(map(str, prototype.parameters)),
            [f"return {SKIN}{name}"
             f"({', '.join(['BDMPI_CALL_SITE()', *names])});"])
    typed = [f"from_word<{pointer_type(each)}>({each.name})"
             for each in prototype.parameters]
    return exported("Word", name, [f"Word {each}" for each in names], [
        *passing_on(f"P{name}", names),
        f"return to_word({SKIN}{name}"
        f"({', '.join(['BDMPI_CALL_SITE()', *typed])}));"])


def conversion(kind: str, verb: str) -> str:
    """MPICH's handles are integers already, apart from those of files."""
    name = f"MPI_{kind}_{verb}"
    result = "handle"
    if kind == "File":
        result = ("to_word(mpi::file_number(from_word<MPI_File>(handle)))"
                  if verb in TO_INTEGER else
                  "to_word(mpi::file_pointer(from_word<int>(handle)))")
    return exported("Word", name, ["Word handle"],
                    [*passing_on(f"P{name}", ["handle"]), f"return {result};"])


def cxx_hook(name: str, count: int) -> str:
    words = [f"a{index}" for index in range(count)]
    return "\n".join([
        f"BDMPI_EXPORT Word {name}"
        f"({', '.join(f'Word {each}' for each in words)}) {{",
        *passing_on(name, words), "std::abort();", "}\n"])


def entries_source(prototypes: list[Prototype]) -> str:
    return source_file(
        ["<cstdlib>", '"libbdmpi/abi/interface.hpp"',
         '"libbdmpi/mpi/errhandler.hpp"', '"skins.hpp"'], "abi",
        [*map(entry, prototypes),
         *(conversion(kind, verb) for kind in HANDLE_KINDS
           for verb in TO_INTEGER + FROM_INTEGER),
         *(cxx_hook(f"ompi_cxx_{name}", count)
           for name, count in CXX_HOOKS.items())])
