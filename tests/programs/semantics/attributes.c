/* Attributes, names, Info objects and the program's own error codes. */
#include <stdint.h>
#include <string.h>

#include "scenarios.h"

#define WORLD MPI_COMM_WORLD

static int refuse;

/* Both call MPI, as the callbacks of libraries do. */
static int on_copy(int object, int key, void* label, void* value, void* copy, int* flag) {
  (void)object;
  (void)key;
  int world_size = 0;
  MPI_Comm_size(WORLD, &world_size);
  *(void**)copy = (char*)value + world_size;
  *flag = ((const char*)label)[0] != '-';
  return refuse ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int on_delete(int object, int key, void* value, void* label) {
  static int at_finalize;
  (void)key;
  int finalized = 1;
  MPI_Finalized(&finalized);
  if (refuse) return MPI_ERR_OTHER;
  say("deleted %s = %ld, finalized %d, turn %d", (const char*)label, (long)(intptr_t)value, finalized,
      object == MPI_COMM_SELF ? ++at_finalize : 0);
  return MPI_SUCCESS;
}

static long on_comm(MPI_Comm comm, int key) {
  void* value = NULL;
  int flag = 0;
  MPI_Comm_get_attr(comm, key, &value, &flag);
  return flag ? (long)(intptr_t)value : -1;
}

static void of_communicators(void) {
  int copied = 0, dropped = 0, same = 0;
  MPI_Comm first = MPI_COMM_NULL, second = MPI_COMM_NULL;
  MPI_Comm_create_keyval(on_copy, on_delete, &copied, "copied");
  MPI_Comm_create_keyval(on_copy, on_delete, &dropped, "-dropped");
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &same, NULL);
  MPI_Comm_dup(WORLD, &first);
  MPI_Comm_set_name(first, "first");
  MPI_Comm_set_attr(first, copied, (void*)5);
  MPI_Comm_set_attr(first, copied, (void*)10);
  MPI_Comm_set_attr(first, dropped, (void*)20);
  MPI_Comm_set_attr(first, same, (void*)30);
  MPI_Comm_dup(first, &second);
  say("the copy has %ld %ld %ld", on_comm(second, copied), on_comm(second, dropped), on_comm(second, same));

  refuse = 1;
  say("refused: class %d", class_of(MPI_Comm_delete_attr(first, dropped)));
  refuse = 0;
  say("and kept: %ld", on_comm(first, dropped));
  MPI_Comm_delete_attr(first, dropped);

  MPI_Comm_set_attr(MPI_COMM_SELF, dropped, (void*)1);
  MPI_Comm_set_attr(MPI_COMM_SELF, copied, (void*)2);
  MPI_Comm_free_keyval(&copied);
  MPI_Comm_free_keyval(&dropped);
  MPI_Comm_free(&second);
  MPI_Comm_free(&first);

  /* The handles are used again, and must come with nothing. */
  char name[MPI_MAX_OBJECT_NAME];
  int length = -1;
  MPI_Comm_dup(WORLD, &first);
  MPI_Comm_get_name(first, name, &length);
  say("a new one has %ld and \"%s\"", on_comm(first, same), name);
  MPI_Comm_get_name(WORLD, name, &length);
  say("%s, %d", name, length);
  say("a key of the wrong kind: class %d", class_of(MPI_Type_set_attr(MPI_INT, same, NULL)));
  say("a predefined key: class %d", class_of(MPI_Comm_set_attr(first, MPI_TAG_UB, NULL)));
  say("tags: %d, I/O: %d", *(int*)on_comm(WORLD, MPI_TAG_UB) >= 32767, *(int*)on_comm(WORLD, MPI_IO));
  MPI_Comm_free(&first);
}

static void of_datatypes(void) {
  int key = 0, flag = 0, length = 0;
  void* value = NULL;
  char name[MPI_MAX_OBJECT_NAME];
  MPI_Datatype pair = MPI_DATATYPE_NULL, copy = MPI_DATATYPE_NULL;
  MPI_Type_create_keyval(on_copy, on_delete, &key, "of a type");
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_set_attr(pair, key, (void*)40);
  MPI_Type_set_name(pair, "pair");
  MPI_Type_dup(pair, &copy);
  MPI_Type_get_attr(copy, key, &value, &flag);
  MPI_Type_get_name(pair, name, &length);
  say("%s: the copy has %d %ld", name, flag, (long)(intptr_t)value);
  say("not committed: class %d", class_of(MPI_Send(name, 1, pair, MPI_PROC_NULL, 0, WORLD)));
  MPI_Type_free(&copy);
  MPI_Type_free(&pair);
  MPI_Type_free_keyval(&key);
  MPI_Type_get_name(MPI_DOUBLE_INT, name, &length);
  say("%s, %d", name, length);
}

static void infos(void) {
  MPI_Info info = MPI_INFO_NULL, copy = MPI_INFO_NULL;
  char text[MPI_MAX_INFO_KEY + 2];
  int count = 0, flag = 0, length = 4;
  MPI_Info_create(&info);
  MPI_Info_set(info, "b", "old");
  MPI_Info_set(info, "a", "gone");
  MPI_Info_set(info, "c", "a longer value");
  MPI_Info_set(info, "b", "new");
  MPI_Info_dup(info, &copy);
  MPI_Info_delete(copy, "a");
  MPI_Info_get_nkeys(copy, &count);
  for (int i = 0; i < count; ++i) {
    char value[MPI_MAX_INFO_VAL + 1];
    MPI_Info_get_nthkey(copy, i, text);
    MPI_Info_get(copy, text, MPI_MAX_INFO_VAL, value, &flag);
    say("key %d: %s = %s", i, text, value);
  }
  MPI_Info_get_string(info, "c", &length, text, &flag);
  say("cut: \"%s\" of %d", text, length);
  say("no such key: class %d", class_of(MPI_Info_delete(copy, "a")));
  memset(text, 'k', sizeof text - 1);
  text[sizeof text - 1] = '\0';
  say("a long key: class %d", class_of(MPI_Info_set(copy, text, "")));
  MPI_Info_free(&info);
  MPI_Info_free(&copy);
}

static void error_codes(void) {
  char text[MPI_MAX_ERROR_STRING];
  int added = 0, code = 0, length = 0;
  MPI_Add_error_class(&added);
  MPI_Add_error_code(added, &code);
  MPI_Add_error_string(code, "out of tea");
  MPI_Error_string(code, text, &length);
  say("%s: %d %d %d", text, class_of(code) == added, added > MPI_ERR_LASTCODE,
      *(int*)on_comm(WORLD, MPI_LASTUSEDCODE) >= added);
}

void attributes(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  of_communicators();
  of_datatypes();
  infos();
  error_codes();
}
