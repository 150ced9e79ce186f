#include <stdlib.h>
int main(int argc, char **argv) {
  volatile char *p = calloc(argc, 4);
  p[argc + 2] = 1;
  free((void *)p);
  return 0;
}
