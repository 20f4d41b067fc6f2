from ..model import Row

TITLE = "Datatypes"

ROWS = [
    Row("Type_size", "type(datatype) count_out(size)",
        "get the bytes of data in an element"),
    Row("Type_get_extent",
        "type(datatype) count_out(lb) count_out(extent)",
        "get the bytes that an element spans in memory"),
    Row("Get_count", "pointer(status) type(datatype) count_out(count)",
        "count the elements of a message"),
    Row("Reduce_local",
        "data(inbuf,count,datatype) data(inoutbuf,count,datatype) "
        "reduction(op,datatype)", "combine one buffer into another"),
]
