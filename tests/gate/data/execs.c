// execs WORD... [PROGRAM...]: does what each word says, and then runs the program.
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void* kept;

static void test_unset_byte(void) {
  char* byte = malloc(1);
  if (*byte == 1) getpid();
  free(byte);
}

int main(int argc, char** argv) {
  for (argv++; argc > 1 && *argv && !strchr(*argv, '/'); argv++) {
    if (strcmp(*argv, "bug") == 0) test_unset_byte();
    if (strcmp(*argv, "keep") == 0) kept = malloc(10);
    if (strcmp(*argv, "lose") == 0 && (kept = malloc(10))) kept = NULL;
    if (strcmp(*argv, "cd") == 0 && chdir("below") != 0) return 2;
    if (strcmp(*argv, "fail") == 0) execl("/absent", "absent", NULL);
    if (strcmp(*argv, "fork") == 0 && fork() != 0) return wait(NULL) < 0;
    if (strcmp(*argv, "jump") == 0) __asm__("mov $0,%rbp; mov $0x2000,%rsp; jmp *%rsp");
  }
  return *argv ? execv(*argv, argv) : 0;
}
