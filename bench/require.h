#pragma once

#include <cstdio>
#include <cstdlib>
#include <ctime>

inline void require(bool condition, const char* what) {
  if (condition) return;
  perror(what);
  exit(1);
}

inline double seconds_now() {
  timespec time = {};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}
