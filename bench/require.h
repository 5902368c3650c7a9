#pragma once

#include <sys/types.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

inline void require(bool condition, const char* what) {
  if (condition) return;
  perror(what);
  exit(1);
}

inline long resident_pages(pid_t process) {
  long size = 0, resident = 0;
  FILE* file = fopen(("/proc/" + std::to_string(process) + "/statm").c_str(), "r");
  require(file && fscanf(file, "%ld %ld", &size, &resident) == 2, "statm");
  fclose(file);
  return resident;
}

inline double seconds_now() {
  timespec time = {};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}
