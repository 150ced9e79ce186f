/* Times a push and a pop. It counts processor time, to which other programs add little. */
#include "ring.h"

#include <stdio.h>
#include <time.h>

enum { ROUNDS = 2000000 };

int main(void) {
  struct ring *ring = ring_new(100);
  clock_t start = clock();
  for (int i = 0, value; i < ROUNDS; i++)
    if (!ring_push(ring, i) || !ring_pop(ring, &value))
      return 1;
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  printf("{\"name\": \"push_pop\", \"value\": %g, \"unit\": \"ns\"}\n", seconds * 1e9 / ROUNDS);
  ring_free(ring);
}
