#include "words.h"

#include <string.h>

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "";
  char text[7] = {'o', 'n', 'e', ' ', 't', 'w', 'o'};
  if (strcmp(name, "count") == 0)
    return count_words(text, sizeof text) != 2;
  if (strcmp(name, "hash_short") == 0)
    return hash_word("ab") == hash_word("ba");
  if (strcmp(name, "hash_long") == 0)
    return hash_word("maintainer") == hash_word("container");
  return 2;
}
