#ifndef WORDS_H
#define WORDS_H

#include <stddef.h>

int hash_word(const char *word);
/* The text need not end in a null byte. */
int count_words(const char *text, size_t size);

#endif
