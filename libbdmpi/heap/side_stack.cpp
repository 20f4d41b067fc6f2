#include "libbdmpi/heap/side_stack.hpp"

#include <sys/mman.h>

#include "common/sys.hpp"

// swapcontext would do, but it makes system calls, and sanitizers warn of it.
extern "C" __attribute__((visibility("hidden"))) void bdmpi_call_on_stack(void* argument,
                                                                          void (*function)(void*), void* top);
#if defined(__x86_64__)
asm(R"(
  .pushsection .text
  .type bdmpi_call_on_stack, @function
bdmpi_call_on_stack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size bdmpi_call_on_stack, . - bdmpi_call_on_stack
  .popsection
)");
#elif defined(__aarch64__)
asm(R"(
  .pushsection .text
  .p2align 2
  .type bdmpi_call_on_stack, %function
bdmpi_call_on_stack:
  .cfi_startproc
  stp x29, x30, [sp, -16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], 16
  .cfi_def_cfa sp, 0
  ret
  .cfi_endproc
  .size bdmpi_call_on_stack, . - bdmpi_call_on_stack
  .popsection
)");
#endif

namespace bdmpi::heap {

bool SideStack::prepare() {
  constexpr size_t kBytes = 128 * kKiB;
  if (top_ != nullptr) return true;
  void* bottom = sys::raw_mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK);
  if (bottom == MAP_FAILED) return false;
  sys::raw_madvise(bottom, kBytes, MADV_NOHUGEPAGE);
  top_ = static_cast<std::byte*>(bottom) + kBytes;
  return true;
}

void SideStack::run(void (*function)(void*), void* argument) {
  bdmpi_call_on_stack(argument, function, top_);
}

}  // namespace bdmpi::heap
