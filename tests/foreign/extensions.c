/* Opens each library that is named, in order, as Python opens its extensions. It is a prober itself.
 * Prints how many probers find the call that BDMPI lacks. */
#include <dlfcn.h>
#include <stdio.h>

int finds_later_call(void);

int main(int argc, char** argv) {
  int asked = 1;
  int found = finds_later_call();
  for (int i = 1; i < argc; ++i) {
    void* library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) return fprintf(stderr, "%s\n", dlerror());
    int (*probe)(void) = (int (*)(void))dlsym(library, "finds_later_call");
    asked += probe != NULL;
    found += probe != NULL && probe();
  }
  printf("%d of %d\n", found, asked);
  return 0;
}
