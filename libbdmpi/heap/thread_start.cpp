// The hook on pthread_create, which gives each of the program's threads its ticks and has its stack paged.
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <memory>

#include "common/linux.hpp"
#include "libbdmpi/heap/adoption.hpp"
#include "libbdmpi/heap/growth_watch.hpp"
#include "libbdmpi/heap/next_symbol.hpp"
#include "libbdmpi/heap/ticks.hpp"

namespace bdmpi::heap {
namespace {

struct Thread {
  void* (*function)(void*);
  void* argument;
  bool has_own_stack;  // The program's, which outlives the thread.
  ThreadStack stack{};
  std::optional<int> timer{};
  pid_t process = getpid();
  int ends = 0;
};

// A key's destructor runs however the thread ends.
pthread_key_t key;
pthread_once_t key_once = PTHREAD_ONCE_INIT;
bool has_key = false;

void end(void* ending) {
  // The program's own destructors come first.
  if (++static_cast<Thread*>(ending)->ends < PTHREAD_DESTRUCTOR_ITERATIONS &&
      pthread_setspecific(key, ending) == 0)
    return;
  const std::unique_ptr<Thread> thread(static_cast<Thread*>(ending));
  // In a forked child the number may be that of another timer.
  if (thread->timer && thread->process == getpid()) stop_ticks(*thread->timer);
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
  end_thread(thread->stack);
}

Range stack_in(const pthread_attr_t& attributes) {
  void* lowest = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  return {reinterpret_cast<uintptr_t>(lowest), reinterpret_cast<uintptr_t>(lowest) + bytes};
}

void begin(Thread& thread) {
  thread.timer = start_ticks();
  pthread_attr_t attributes;
  if (thread.has_own_stack || pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  thread.stack.range = stack_in(attributes);
  pthread_attr_destroy(&attributes);
  Space& space = Space::get();
  std::unique_lock lock(space.mutex());
  begin_thread(space, lock, thread.stack);
}

void* run(void* starting) {
  auto* thread = static_cast<Thread*>(starting);
  // The library reads files, at which a thread that has been cancelled already would end.
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  if (pthread_setspecific(key, thread) == 0) begin(*thread);
  pthread_setcancelstate(cancel_state, nullptr);
  return thread->function(thread->argument);
}

// `attributes` is a shallow copy, which must not be destroyed.
int create_watched(decltype(&pthread_create) create, pthread_t* id, pthread_attr_t attributes,
                   void* (*function)(void*), void* argument) {
  // glibc keeps the top of a stack, which is null unless the program has set one.
  const bool has_own_stack = stack_in(attributes).end != 0;
  // Thread-local arrays come out of the stack, and may leave too little for the library and its signals.
  const size_t least = round_up(thread_local_bytes(), kPageBytes) + 128 * kKiB;
  if (size_t bytes = 0;
      !has_own_stack && pthread_attr_getstacksize(&attributes, &bytes) == 0 && bytes < least)
    pthread_attr_setstacksize(&attributes, least);
  if (thread_local_bytes() >= kExtentBytes) {  // glibc is about to fill them.
    Space& space = Space::get();
    std::unique_lock lock(space.mutex());
    insist_on_room(space, lock, thread_local_bytes());
  }

  auto* thread = new (std::nothrow) Thread{function, argument, has_own_stack};
  const int error = thread != nullptr ? create(id, &attributes, run, thread) : EAGAIN;
  if (error != 0) delete thread;
  return error;
}

}  // namespace
}  // namespace bdmpi::heap

extern "C" __attribute__((visibility("default"))) int pthread_create(pthread_t* id,
                                                                     const pthread_attr_t* attributes,
                                                                     void* (*function)(void*),
                                                                     void* argument) noexcept {
  using namespace bdmpi::heap;
  const auto create = next_symbol<pthread_create>("pthread_create");
  pthread_once(&key_once, [] { has_key = pthread_key_create(&key, end) == 0; });
  if (!has_key || !Space::get().master().has_master()) return create(id, attributes, function, argument);

  if (attributes != nullptr) return create_watched(create, id, *attributes, function, argument);
  pthread_attr_t defaults;
  if (const int error = bdmpi::sys::default_thread_attributes(defaults)) return error;
  const int error = create_watched(create, id, defaults, function, argument);
  pthread_attr_destroy(&defaults);
  return error;
}
