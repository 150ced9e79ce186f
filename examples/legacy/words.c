#include "words.h"

int hash_word(const char *word) {
  int hash = 0;
  for (; *word; word++)
    hash = hash * 31 + *word;
  return hash;
}

int count_words(const char *text, size_t size) {
  int count = 0;
  for (size_t i = 0; i < size; i++)
    count += text[i] > ' ' && (i == 0 || text[i - 1] <= ' ');
  return count;
}
