/* Every predefined operation on every predefined type. Values are small whole numbers, so sums are exact.
 * What MPICH 4.0.2 gets wrong is left to known answers in the extensions program. */
#include <string.h>

#include "scenarios.h"

enum Scalar { kInteger, kTruth, kShort, kInt, kLong, kFloat, kDouble, kLongDouble };
enum { kCount = 37, kBytes = kCount * 32 };

#define TYPE(handle, scalar, with_index) \
  { #handle, handle, scalar, with_index }
static const struct Type {
  const char* name;
  MPI_Datatype handle;
  enum Scalar scalar;
  int with_index;
} kTypes[] = {TYPE(MPI_CHAR, kInteger, 0),
              TYPE(MPI_SIGNED_CHAR, kInteger, 0),
              TYPE(MPI_UNSIGNED_CHAR, kInteger, 0),
              TYPE(MPI_SHORT, kInteger, 0),
              TYPE(MPI_UNSIGNED_SHORT, kInteger, 0),
              TYPE(MPI_INT, kInteger, 0),
              TYPE(MPI_UNSIGNED, kInteger, 0),
              TYPE(MPI_LONG, kInteger, 0),
              TYPE(MPI_UNSIGNED_LONG, kInteger, 0),
              TYPE(MPI_LONG_LONG, kInteger, 0),
              TYPE(MPI_UNSIGNED_LONG_LONG, kInteger, 0),
              TYPE(MPI_INT8_T, kInteger, 0),
              TYPE(MPI_INT16_T, kInteger, 0),
              TYPE(MPI_INT32_T, kInteger, 0),
              TYPE(MPI_INT64_T, kInteger, 0),
              TYPE(MPI_UINT8_T, kInteger, 0),
              TYPE(MPI_UINT16_T, kInteger, 0),
              TYPE(MPI_UINT32_T, kInteger, 0),
              TYPE(MPI_UINT64_T, kInteger, 0),
              TYPE(MPI_AINT, kInteger, 0),
              TYPE(MPI_OFFSET, kInteger, 0),
              TYPE(MPI_COUNT, kInteger, 0),
              TYPE(MPI_CHARACTER, kInteger, 0),
              TYPE(MPI_INTEGER, kInteger, 0),
              TYPE(MPI_INTEGER1, kInteger, 0),
              TYPE(MPI_INTEGER2, kInteger, 0),
              TYPE(MPI_INTEGER4, kInteger, 0),
              TYPE(MPI_INTEGER8, kInteger, 0),
              TYPE(MPI_BYTE, kInteger, 0),
              TYPE(MPI_WCHAR, kInteger, 0),
              TYPE(MPI_PACKED, kInteger, 0),
              TYPE(MPI_C_BOOL, kTruth, 0),
              TYPE(MPI_CXX_BOOL, kTruth, 0),
              TYPE(MPI_LOGICAL, kTruth, 0),
              TYPE(MPI_FLOAT, kFloat, 0),
              TYPE(MPI_REAL, kFloat, 0),
              TYPE(MPI_REAL4, kFloat, 0),
              TYPE(MPI_COMPLEX, kFloat, 0),
              TYPE(MPI_COMPLEX8, kFloat, 0),
              TYPE(MPI_C_FLOAT_COMPLEX, kFloat, 0),
              TYPE(MPI_CXX_FLOAT_COMPLEX, kFloat, 0),
              TYPE(MPI_2REAL, kFloat, 0),
              TYPE(MPI_DOUBLE, kDouble, 0),
              TYPE(MPI_DOUBLE_PRECISION, kDouble, 0),
              TYPE(MPI_REAL8, kDouble, 0),
              TYPE(MPI_DOUBLE_COMPLEX, kDouble, 0),
              TYPE(MPI_COMPLEX16, kDouble, 0),
              TYPE(MPI_C_DOUBLE_COMPLEX, kDouble, 0),
              TYPE(MPI_CXX_DOUBLE_COMPLEX, kDouble, 0),
              TYPE(MPI_2DOUBLE_PRECISION, kDouble, 0),
              TYPE(MPI_LONG_DOUBLE, kLongDouble, 0),
              TYPE(MPI_C_LONG_DOUBLE_COMPLEX, kLongDouble, 0),
              TYPE(MPI_CXX_LONG_DOUBLE_COMPLEX, kLongDouble, 0),
              TYPE(MPI_2INT, kInt, 0),
              TYPE(MPI_2INTEGER, kInt, 0),
              TYPE(MPI_SHORT_INT, kShort, 1),
              TYPE(MPI_LONG_INT, kLong, 1),
              TYPE(MPI_FLOAT_INT, kFloat, 1),
              TYPE(MPI_DOUBLE_INT, kDouble, 1),
              TYPE(MPI_LONG_DOUBLE_INT, kLongDouble, 1)};

union Value {
  short s;
  int i;
  long l;
  float f;
  double d;
  long double ld;
};

static size_t put(enum Scalar scalar, int number, size_t extent, unsigned char* to) {
  static const size_t sizes[] = {
      0, 0, sizeof(short), sizeof(int), sizeof(long), sizeof(float), sizeof(double), sizeof(long double)};
  static union Value value;
  memset(&value, 0, sizeof value);
  if (scalar == kInteger || scalar == kLong) value.l = number * 41L;
  if (scalar == kTruth) value.l = number > 0;
  if (scalar == kShort) value.s = (short)number;
  if (scalar == kInt) value.i = number;
  if (scalar == kFloat) value.f = (float)number;
  if (scalar == kDouble) value.d = number;
  if (scalar == kLongDouble) value.ld = number;
  const size_t bytes = sizes[scalar] != 0 ? sizes[scalar] : extent;
  memcpy(to, &value, bytes);
  return bytes;
}

/* Has ties, zeros and both signs. */
static void fill(const struct Type* type, size_t extent, int salt, unsigned char* data) {
  memset(data, 0, kBytes);
  for (size_t at = 0, i = 0; at < kCount * extent; ++i) {
    const int number = (int)(i * (size_t)(salt + 2) / 3 % 7) - 3;
    const size_t bytes = put(type->scalar, number, extent, data + at);
    if (type->with_index)
      put(kInt, (int)(i + (size_t)salt) % 3, 0, data + at + (bytes < sizeof(int) ? sizeof(int) : bytes));
    at += type->with_index ? extent : bytes;
  }
}

/* Rewrites each long double, whose unused bytes may hold anything. */
static unsigned digest_of(const struct Type* type, size_t extent, unsigned char* data) {
  const size_t step = type->with_index ? extent : sizeof(long double);
  for (size_t at = 0; type->scalar == kLongDouble && at < kCount * extent; at += step) {
    put(kLongDouble, (int)*(long double*)(data + at), 0, data + at);
  }
  return digest(data, kBytes);
}

/* It compares unsigned integers as signed ones, and fails an assertion in a logical operation on reals. */
static int is_wrong_in_mpich(const struct Type* type, MPI_Op op) {
  if (op == MPI_MAX || op == MPI_MIN) return strncmp(type->name, "MPI_U", 5) == 0;
  return type->scalar >= kFloat && (op == MPI_LAND || op == MPI_LOR || op == MPI_LXOR);
}

void reductions(void) {
  static _Alignas(32) unsigned char out[kBytes];
  static _Alignas(32) unsigned char in[kBytes];
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  for (const struct Type* type = kTypes; type < kTypes + sizeof kTypes / sizeof *kTypes; ++type) {
    int bytes = 0;
    MPI_Aint lower_bound = -1;
    MPI_Aint extent = 0;
    MPI_Type_size(type->handle, &bytes);
    MPI_Type_get_extent(type->handle, &lower_bound, &extent);
    say("%s: %d bytes in %ld from %ld", type->name, bytes, (long)extent, (long)lower_bound);
    fill(type, (size_t)extent, rank, out);
    MPI_Op last_valid = MPI_OP_NULL;
    for (MPI_Op op = MPI_MAX; op <= MPI_MAXLOC; ++op) {
      if (is_wrong_in_mpich(type, op)) continue;
      fill(type, (size_t)extent, rank + 3, in);
      const int code = MPI_Reduce_local(out, in, kCount, type->handle, op);
      say("%s, op %d: class %d, %08x", type->name, op - MPI_MAX, class_of(code),
          digest_of(type, (size_t)extent, in));
      if (code == MPI_SUCCESS) last_valid = op;
    }
    memset(in, 0, kBytes);
    const int code = MPI_Allreduce(out, in, kCount, type->handle, last_valid, MPI_COMM_WORLD);
    say("%s, Allreduce: class %d, %08x", type->name, class_of(code), digest_of(type, (size_t)extent, in));
  }
}
