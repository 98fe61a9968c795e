// Keeps a file open as most Windows programs do, so that it cannot be replaced, until its input ends.
#include <stdio.h>

int main(int count, char **words) {
  if (count != 2 || !fopen(words[1], "r")) return 1;
  puts("held");
  fflush(stdout);
  while (getchar() != EOF) {}
  return 0;
}
