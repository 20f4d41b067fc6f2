#include "libbdmpi/heap/partial_transfer.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include <array>

#include "common/linux.hpp"
#include "libbdmpi/heap/ring_wait.hpp"

namespace bdmpi::heap {

#if defined(__x86_64__)

// The call as the program made it. It cannot go on the stack, where the signal's frame is.
struct Transfer {
  greg_t returns_to;  // Zero when there is none.
  greg_t done;
  std::array<greg_t, 3> arguments;
  greg_t number;
};
constinit thread_local Transfer transfer __asm__("bdmpi_transfer")
    __attribute__((tls_model("initial-exec"), used)){};

// Like the system call that it stands for, it changes only rax, rcx and r11. A failure is left for the
// program's next call to find.
extern "C" __attribute__((visibility("hidden"))) const char kMoveRest[] __asm__("bdmpi_move_rest");
extern "C" __attribute__((visibility("hidden"))) const char kRestMoved[] __asm__("bdmpi_rest_moved");
asm(R"(
  .pushsection .text
bdmpi_move_rest:
  syscall
bdmpi_rest_moved:
  mov $0, %ecx
  test %rax, %rax
  cmovs %rcx, %rax
  mov bdmpi_transfer@gottpoff(%rip), %r11
  add %fs:8(%r11), %rax
  mov %fs:16(%r11), %rdi
  mov %fs:24(%r11), %rsi
  mov %fs:32(%r11), %rdx
  xchg %fs:(%r11), %rcx
  jmp *%rcx
  .popsection
)");

namespace {

bool is_stream(int fd) {
  int type = 0;
  socklen_t bytes = sizeof type;
  return getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &bytes) == 0 && type == SOCK_STREAM;
}

// Such as /dev/zero and /dev/urandom.
bool is_memory_device(int fd) {
  struct stat status {};
  return fstat(fd, &status) == 0 && S_ISCHR(status.st_mode) && major(status.st_rdev) == 1 &&
         minor(status.st_rdev) <= 9;
}

// Where a short count has another cause, such as a full pipe that does not block, one more try does no harm.
bool moves_all(long number, const greg_t* registers) {
  const auto fd = static_cast<int>(registers[REG_RDI]);
  switch (number) {
    case SYS_write:
    case SYS_sendto:
    case SYS_getrandom:
      return true;
    case SYS_recvfrom:
      return (registers[REG_R10] & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL && is_stream(fd);
    case SYS_read:
      return is_memory_device(fd);
    default:
      return false;
  }
}

// Has the thread make the call again, with the arguments that the registers then hold.
bool call_again(greg_t* registers, long number) {
  if (registers[REG_RIP] != reinterpret_cast<greg_t>(kRestMoved)) {
    if (transfer.returns_to != 0) return false;  // This call is made by a handler that interrupted that one.
    transfer = {registers[REG_RIP], 0, {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX]}, number};
  }
  transfer.done += registers[REG_RAX];
  registers[REG_RAX] = number;
  registers[REG_RIP] = reinterpret_cast<greg_t>(kMoveRest);
  return true;
}

// The call gives the count of what it submitted, whether or not its wait was over. If it was, so is the next.
void finish_ring_wait(greg_t* registers) {
  const RingWait wait(registers);
  if (wait.waits() && !wait.may_time_out() && registers[REG_RAX] == registers[REG_RSI] &&
      call_again(registers, SYS_io_uring_enter)) {
    registers[REG_RSI] = 0;
  }
}

}  // namespace

void finish_transfer(ucontext_t& interrupted, long number) {
  greg_t* registers = interrupted.uc_mcontext.gregs;
  if (registers[REG_RIP] == reinterpret_cast<greg_t>(kRestMoved)) number = transfer.number;
  if (number == SYS_io_uring_enter) return finish_ring_wait(registers);
  greg_t& buffer = registers[number == SYS_getrandom ? REG_RDI : REG_RSI];
  greg_t& count = registers[number == SYS_getrandom ? REG_RSI : REG_RDX];
  const greg_t moved = registers[REG_RAX];
  if (moved <= 0 || moved >= count || !moves_all(number, registers) || !call_again(registers, number)) return;
  buffer += moved;
  count -= moved;
}

#else

void finish_transfer(ucontext_t&, long) {}

#endif

}  // namespace bdmpi::heap
