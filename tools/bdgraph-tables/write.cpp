#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/stdio.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/writer.h>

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

std::unique_ptr<parquet::arrow::FileWriter> open_parquet(const arrow::Schema& schema,
                                                         std::shared_ptr<arrow::io::OutputStream> out) {
  parquet::WriterProperties::Builder properties;
  properties.compression(parquet::Compression::SNAPPY)->max_row_group_length(rows_of_group(schema));
  return checked(parquet::arrow::FileWriter::Open(schema, arrow::default_memory_pool(), std::move(out),
                                                  properties.build()));
}

std::shared_ptr<arrow::DataType> type_of(Kind kind) {
  return kind == Kind::kSigned     ? arrow::int64()
         : kind == Kind::kUnsigned ? arrow::uint64()
         : kind == Kind::kReal     ? arrow::float64()
                                   : arrow::utf8();
}

arrow::Status append(arrow::ArrayBuilder& column, Kind kind, const cells::Entry& entry) {
  if (entry.kind == Kind::kNull) return column.AppendNull();
  if (kind == Kind::kSigned)
    return static_cast<arrow::Int64Builder&>(column).Append(static_cast<int64_t>(entry.bits));
  if (kind == Kind::kUnsigned) return static_cast<arrow::UInt64Builder&>(column).Append(entry.bits);
  if (kind == Kind::kReal) return static_cast<arrow::DoubleBuilder&>(column).Append(entry.real());
  return static_cast<arrow::StringBuilder&>(column).Append(entry.text);
}

}  // namespace

void write(bool as_parquet) {
  cells::Entry entry;
  if (!entry.read(stdin)) throw std::runtime_error("there is no table");
  std::vector<cells::Entry> names(entry.bits);
  for (cells::Entry& name : names) name.read(stdin);
  arrow::FieldVector fields;
  std::vector<Kind> kinds;
  std::vector<std::unique_ptr<arrow::ArrayBuilder>> columns;
  for (const cells::Entry& name : names) {
    entry.read(stdin);
    kinds.push_back(entry.kind);
    fields.push_back(arrow::field(name.text, type_of(entry.kind)));
    columns.push_back(checked(arrow::MakeBuilder(type_of(entry.kind))));
  }

  const std::shared_ptr<arrow::Schema> schema = arrow::schema(fields);
  const auto out = std::make_shared<arrow::io::StdoutStream>();
  const auto parquet = as_parquet ? open_parquet(*schema, out) : nullptr;
  const auto ipc = as_parquet ? nullptr : checked(arrow::ipc::MakeFileWriter(out, schema));
  const int64_t group_rows = rows_of_group(*schema);
  for (int64_t rows = group_rows; rows == group_rows;) {
    for (size_t column = 0; columns.back()->length() < group_rows && entry.read(stdin);
         column = (column + 1) % columns.size())
      check(append(*columns[column], kinds[column], entry));
    rows = columns.back()->length();
    arrow::ArrayVector arrays;
    for (const std::unique_ptr<arrow::ArrayBuilder>& column : columns)
      arrays.push_back(checked(column->Finish()));
    const auto batch = arrow::RecordBatch::Make(schema, rows, arrays);
    if (!batch->ValidateFull().ok())
      throw std::runtime_error(std::string(as_parquet ? "Parquet" : "Arrow") +
                               " needs UTF-8, and an id is not; convert the input, or write CSV");
    check(as_parquet ? parquet->WriteRecordBatch(*batch) : ipc->WriteRecordBatch(*batch));
  }
  check(as_parquet ? parquet->Close() : ipc->Close());
  if (!std::cout.flush()) throw std::runtime_error(std::strerror(errno));
}

}  // namespace bdgraph::tables
