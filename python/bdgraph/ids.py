"""Ids between the user's Arrow type and the two kinds that bdgraph has: 64-bit integers, and names."""
import binascii
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .errors import UsageError

# What pyarrow raises for values that do not fit a type.
CONVERSION_ERRORS = (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError)


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or kind.id == pa.binary(1).id


def is_real(kind: pa.DataType) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def plain_type(kind: pa.DataType) -> pa.DataType:
    """A categorical column stands for its values."""
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def plain_values(array: pa.Array) -> pa.Array:
    if not pa.types.is_dictionary(array.type):
        return array
    # Arrow cannot take from an array of views.
    values = array.dictionary
    return (values.cast(pa.large_string()) if values.type == pa.string_view() else values).take(array.indices)


def integers_like(kind: pa.DataType) -> pa.DataType:
    return pa.int32() if kind.bit_width == 32 else pa.int64()


def recoded(array: pa.Array, to_hex: bool) -> pa.Array:
    """Bytes as hexadecimal digits, which sort as they do, or the reverse."""
    array = array.cast(pa.large_binary())
    _, offsets, data = array.buffers()
    offsets = pa.Array.from_buffers(pa.int64(), len(array) + 1, [None, offsets], offset=array.offset)
    data = memoryview(data or b"")[offsets[0].as_py():offsets[-1].as_py()]
    offsets = (pc.multiply if to_hex else pc.divide)(pc.subtract(offsets, offsets[0]), 2)
    digits = binascii.hexlify(data) if to_hex else binascii.unhexlify(data)
    buffers = [array.is_valid().buffers()[1], offsets.buffers()[1], pa.py_buffer(digits)]
    return pa.Array.from_buffers(pa.large_string() if to_hex else pa.large_binary(), len(array), buffers)


@dataclass(frozen=True)
class IdType:
    """The type in which a graph's ids were given, and in which they are returned."""

    kind: pa.DataType

    @staticmethod
    def of_ends(source: pa.DataType, target: pa.DataType) -> "IdType":
        kinds = {plain_type(source), plain_type(target)} - {pa.null()}
        if len(kinds) <= 1:
            return IdType(kinds.pop() if kinds else pa.int64())
        if all(map(is_text, kinds)):
            return IdType(pa.large_string())
        # pandas turns a column of integers into floats if one is missing.
        if any(map(pa.types.is_integer, kinds)) and any(map(is_real, kinds)):
            return IdType(pa.int64())
        try:
            schemas = [pa.schema({"id": kind}) for kind in kinds]
            return IdType(pa.unify_schemas(schemas, promote_options="permissive").field(0).type)
        except CONVERSION_ERRORS:
            raise UsageError(f"the sources are {source} and the targets are {target}; "
                             "convert them to one type") from None

    @property
    def storage(self) -> pa.DataType:
        return self.kind.storage_type if isinstance(self.kind, pa.BaseExtensionType) else self.kind

    @property
    def carrier(self) -> pa.DataType:
        """The type in which the command gets them."""
        storage = self.storage
        if pa.types.is_integer(storage) or is_text(storage):
            return storage
        if is_bytes(storage):
            return pa.large_string()
        if pa.types.is_temporal(storage) and not pa.types.is_interval(storage):
            return integers_like(storage)
        if is_real(storage) or pa.types.is_boolean(storage):
            return pa.int64()
        raise UsageError(f"ids cannot be of type {self.kind}; use numbers, text, bytes, dates or times")

    def encode(self, array: pa.Array) -> pa.Array:
        array = plain_values(array)
        if isinstance(array, pa.ExtensionArray):
            array = array.storage
        if pa.types.is_floating(array.type):
            array = pc.if_else(pc.is_nan(array), None, array)
        try:
            array = array.cast(self.storage)
            if is_bytes(self.storage):
                return recoded(array, to_hex=True)
            if pa.types.is_temporal(self.storage):
                return array.view(self.carrier)
            return array.cast(self.carrier)
        except CONVERSION_ERRORS as error:
            wanted = "a whole number of 64 bits" if is_real(self.storage) else f"of type {self.kind}"
            raise UsageError(f"an id is not {wanted}: {error}") from None

    def array_of(self, values: list[Any]) -> pa.Array:
        values = [value.as_py() if isinstance(value, pa.Scalar) else value for value in values]
        # pyarrow would cut off the fraction.
        if not is_real(self.storage) and any(isinstance(value, float) and value % 1 for value in values):
            raise UsageError(f"the graph's ids are of type {self.kind}, and have no fractions")
        try:
            return pa.array(values, self.kind)
        except CONVERSION_ERRORS as error:
            raise UsageError(f"the graph's ids are of type {self.kind}: {error}") from None

    def is_view_of(self, kind: pa.DataType) -> bool:
        """Whether `decode` leaves a column of that type where it is."""
        if kind == self.storage:
            return True
        is_wide = pa.types.is_integer(self.carrier) and self.carrier.bit_width == 64
        return bool(is_wide and (self.storage == self.carrier or pa.types.is_temporal(self.storage)))

    def decode(self, array: pa.Array) -> pa.Array:
        if self.is_view_of(array.type):
            array = array.view(self.storage)
        elif is_bytes(self.storage):
            array = recoded(array, to_hex=False).cast(self.storage)
        elif pa.types.is_temporal(self.storage):
            array = array.cast(self.carrier).view(self.storage)
        elif pa.types.is_decimal(self.storage):
            array = array.cast(pa.decimal128(38)).cast(self.storage)
        else:
            array = array.cast(self.storage, safe=not pa.types.is_floating(self.storage))
        return array if self.storage == self.kind else self.kind.wrap_array(array)
