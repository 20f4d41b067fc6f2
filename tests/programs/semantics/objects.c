/* Small calls that programs make in passing: on memory, windows, Fortran's kinds and the job itself. */
#include <stdint.h>
#include <string.h>

#include "scenarios.h"

static int on_delete(MPI_Win win, int key, void* value, void* label) {
  say("%s: deleted %ld", (const char*)label, (long)(intptr_t)value);
  return win != MPI_WIN_NULL && key != MPI_KEYVAL_INVALID ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static void on_error(MPI_Win* win, int* code, ...) {
  say("handler: class %d, %d", class_of(*code), *win != MPI_WIN_NULL);
}

static void a_window_in_allocated_memory(void) {
  enum { kCount = 1 << 20 };
  long* memory = NULL;
  MPI_Win win = MPI_WIN_NULL;
  MPI_Alloc_mem(kCount * sizeof(long), MPI_INFO_NULL, &memory);
  MPI_Win_create_c(memory, kCount * sizeof(long), sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  const long value = rank + 40;
  MPI_Win_fence(0, win);
  MPI_Put_c(&value, 1, MPI_LONG, (rank + 1) % size, kCount - 1, 1, MPI_LONG, win);
  MPI_Win_fence(0, win);
  say("put %ld", memory[kCount - 1]);

  int key = MPI_KEYVAL_INVALID;
  int found = 0;
  void* attribute = NULL;
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, on_delete, &key, "window");
  MPI_Win_set_attr(win, key, (void*)1);
  MPI_Win_delete_attr(win, key);
  MPI_Win_set_attr(win, key, (void*)2);
  MPI_Win_get_attr(win, key, &attribute, &found);
  say("attribute %d %ld", found, (long)(intptr_t)attribute);
  MPI_Win_free_keyval(&key);

  char text[MPI_MAX_OBJECT_NAME];
  int length = 0;
  MPI_Win_set_name(win, "the window");
  MPI_Win_get_name(win, text, &length);
  say("name %s %d", text, length);

  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, "no_locks", "true");
  MPI_Win_set_info(win, info);
  MPI_Info_free(&info);
  MPI_Win_get_info(win, &info);
  MPI_Info_get(info, "no_locks", sizeof text - 1, text, &found);
  say("no_locks %s", found ? text : "unknown");
  MPI_Info_free(&info);

  MPI_Errhandler handlers[2];
  MPI_Win_create_errhandler(on_error, &handlers[0]);
  MPI_Win_set_errhandler(win, handlers[0]);
  MPI_Win_get_errhandler(win, &handlers[1]);
  say("same handler %d", handlers[0] == handlers[1]);
  MPI_Win_call_errhandler(win, MPI_ERR_OTHER);
  MPI_Errhandler_free(&handlers[0]);
  MPI_Errhandler_free(&handlers[1]);
  MPI_Win_free(&win);
  say("freed %d", MPI_Free_mem(memory));
}

static void sizes_of_types(void) {
  MPI_Datatype types[4];
  MPI_Type_create_f90_integer(9, &types[0]);
  MPI_Type_create_f90_real(12, 30, &types[1]);
  MPI_Type_create_f90_complex(6, MPI_UNDEFINED, &types[2]);
  MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 2, &types[3]);
  for (int i = 0; i < 4; ++i) {
    int bytes = 0;
    int packed = 0;
    MPI_Type_size(types[i], &bytes);
    MPI_Pack_size(3, types[i], MPI_COMM_WORLD, &packed);
    say("type %d: %d bytes, 3 pack into %d", i, bytes, packed);
  }
}

static void the_job(void) {
  int level = -1;
  MPI_Comm parent = MPI_COMM_WORLD;
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Query_thread(&level);
  MPI_Comm_get_parent(&parent);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);

  int key = MPI_KEYVAL_INVALID;
  int found = 0;
  int* kept = NULL;
  MPI_Keyval_create(MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN, &key, NULL);
  MPI_Attr_put(copy, key, &level);
  MPI_Attr_get(copy, key, &kept, &found);
  MPI_Keyval_free(&key);
  MPI_Comm_disconnect(&copy);
  say("level %d, orphan %d, kept %d, gone %d", level, parent == MPI_COMM_NULL, kept == &level,
      copy == MPI_COMM_NULL);
}

void objects(void) {
  a_window_in_allocated_memory();
  sizes_of_types();
  the_job();
}
