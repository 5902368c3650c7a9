// The program behind the logs in this directory, which were made with --track-fds=yes.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static ssize_t send_unset_bytes(int fd) {
  return write(fd, malloc(8), 8);
}

int main(void) {
  prctl(PR_SET_NAME, "worker<1>&");
  int fd = open("a<&b", O_CREAT | O_WRONLY, 0600);
  for (int round = 0; round < 3; round++) send_unset_bytes(fd);
  close(fd);
  close(fd);
  return 0;
}
