#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/stdio.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <fcntl.h>
#include <parquet/arrow/writer.h>
#include <unistd.h>

#include <iostream>

#include "libbdgraph/io/cells.hpp"
#include "tools/bdgraph-tables/tables.hpp"

namespace bdgraph::tables {
namespace {

using cells::Kind;

// A row group is held in memory until it is whole.
constexpr int64_t kGroupRows = int64_t{1} << 17;
constexpr int64_t kGroupCells = int64_t{1} << 20;

int64_t rows_of_group(const arrow::Schema& schema) {
  return std::min(kGroupRows, kGroupCells / schema.num_fields());
}

// This process counts against the job's memory, and Arrow's default allocator keeps much that is free.
arrow::MemoryPool* pool() { return arrow::system_memory_pool(); }

std::unique_ptr<parquet::arrow::FileWriter> open_parquet(const arrow::Schema& schema,
                                                         std::shared_ptr<arrow::io::OutputStream> out) {
  parquet::WriterProperties::Builder properties;
  // A dictionary's hash table takes many times the memory of its column.
  properties.compression(parquet::Compression::SNAPPY)->disable_dictionary()->memory_pool(pool());
  properties.disable_write_page_index();  // It would be held until the end.
  return checked(parquet::arrow::FileWriter::Open(schema, pool(), std::move(out), properties.build()));
}

// One column at a time, where WriteRecordBatch would buffer them all.
arrow::Status write_group(parquet::arrow::FileWriter& parquet, const arrow::RecordBatch& batch) {
  if (batch.num_rows() == 0) return arrow::Status::OK();
  return parquet.WriteTable(*arrow::Table::Make(batch.schema(), batch.columns()), batch.num_rows());
}

std::shared_ptr<arrow::DataType> type_of(Kind kind) {
  return kind == Kind::kSigned     ? arrow::int64()
         : kind == Kind::kUnsigned ? arrow::uint64()
         : kind == Kind::kReal     ? arrow::float64()
                                   : arrow::utf8();
}

// Its three arrays come next.
arrow::Status append_strip(arrow::ArrayBuilder& column, std::array<cells::Entry, 3>& strip) {
  for (cells::Entry& array : strip) {
    if (!array.read(stdin)) return arrow::Status::IOError("the table is cut short");
  }
  const auto rows = std::ssize(strip[0].text);
  const auto* is_valid = reinterpret_cast<const uint8_t*>(strip[0].text.data());
  const char* numbers = strip[1].text.data();
  const auto append_as = [&]<class Builder>(Builder& builder) {
    return builder.AppendValues(reinterpret_cast<const Builder::value_type*>(numbers), rows,
                                strip[0].text.find('\0') != std::string::npos ? is_valid : nullptr);
  };
  const arrow::Type::type type = column.type()->id();
  if (type == arrow::Type::INT64) return append_as(static_cast<arrow::Int64Builder&>(column));
  if (type == arrow::Type::UINT64) return append_as(static_cast<arrow::UInt64Builder&>(column));
  if (type == arrow::Type::DOUBLE) return append_as(static_cast<arrow::DoubleBuilder&>(column));
  auto& texts = static_cast<arrow::StringBuilder&>(column);
  for (int64_t row = 0, begin = 0, end = 0; row < rows; ++row, begin = end) {
    std::memcpy(&end, numbers + row * sizeof end, sizeof end);
    ARROW_RETURN_NOT_OK(is_valid[row] != 0
                            ? texts.Append(std::string_view(strip[2].text).substr(begin, end - begin))
                            : texts.AppendNull());
  }
  return arrow::Status::OK();
}

}  // namespace

void write(bool as_parquet) {
  cells::Entry entry;
  if (!entry.read(stdin)) throw std::runtime_error("there is no table");
  std::vector<cells::Entry> names(entry.bits);
  for (cells::Entry& name : names) name.read(stdin);
  arrow::FieldVector fields;
  std::vector<std::unique_ptr<arrow::ArrayBuilder>> columns;
  for (const cells::Entry& name : names) {
    entry.read(stdin);
    fields.push_back(arrow::field(name.text, type_of(entry.kind)));
    columns.push_back(checked(arrow::MakeBuilder(type_of(entry.kind), pool())));
  }

  const std::shared_ptr<arrow::Schema> schema = arrow::schema(fields);
  const auto out = std::make_shared<arrow::io::StdoutStream>();
  const auto parquet = as_parquet ? open_parquet(*schema, out) : nullptr;
  const auto ipc = as_parquet ? nullptr : checked(arrow::ipc::MakeFileWriter(out, schema));
  std::array<cells::Entry, 3> strip;
  int64_t rows = 0;  // Of the last group.
  for (bool has_more = true; has_more;) {
    for (const std::unique_ptr<arrow::ArrayBuilder>& column : columns) check(column->Reserve(rows));
    while (columns[0]->length() < rows_of_group(*schema) && (has_more = entry.read(stdin))) {
      for (const std::unique_ptr<arrow::ArrayBuilder>& column : columns) check(append_strip(*column, strip));
    }
    rows = columns[0]->length();
    arrow::ArrayVector arrays;
    for (const std::unique_ptr<arrow::ArrayBuilder>& column : columns)
      arrays.push_back(checked(column->Finish()));
    const auto batch = arrow::RecordBatch::Make(schema, rows, arrays);
    if (!batch->ValidateFull().ok())
      throw std::runtime_error(std::string(as_parquet ? "Parquet" : "Arrow") +
                               " needs UTF-8, and an id is not; convert the input, or write CSV");
    check(as_parquet ? write_group(*parquet, *batch) : ipc->WriteRecordBatch(*batch));
    // Only a hint, so that the disk works meanwhile. The caller's fsync reports any failure.
    sync_file_range(STDOUT_FILENO, 0, 0, SYNC_FILE_RANGE_WRITE);
  }
  check(as_parquet ? parquet->Close() : ipc->Close());
  if (!std::cout.flush()) throw std::runtime_error(std::strerror(errno));
}

}  // namespace bdgraph::tables
