// mpirun -np 2 boundary whole|written ROUNDS SIZE...
//
// For each call and size, rank 0 writes the first part of a buffer and moves it to rank 1: either
// the whole buffer, into one that was all defined, or the written part, into one fresh from malloc.
// Rank 1 prints how many errors its use of the last written byte raises, and its use of the next.

#include <mpi.h>
#include <sched.h>
#include <valgrind/valgrind.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

namespace {

int g_rank;

// Each moves `count` bytes from rank 0's buffer to rank 1's.
using Move = void (*)(char* buffer, int size, int count);

void send(char* buffer, int size, int count) {
  if (g_rank == 0) MPI_Send(buffer, count, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  if (g_rank == 1) MPI_Recv(buffer, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void send_to_a_posted_receive(char* buffer, int size, int count) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (g_rank == 1) MPI_Irecv(buffer, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Barrier(MPI_COMM_WORLD);
  if (g_rank == 0) MPI_Issend(buffer, count, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void broadcast(char* buffer, int /*size*/, int count) {
  MPI_Bcast(buffer, count, MPI_BYTE, 0, MPI_COMM_WORLD);
}

void gather(char* buffer, int /*size*/, int count) {
  const int counts[] = {count, 0}, offsets[] = {0, 0};
  MPI_Gatherv(g_rank == 0 ? buffer : MPI_IN_PLACE, counts[g_rank], MPI_BYTE, buffer, counts,
              offsets, MPI_BYTE, 1, MPI_COMM_WORLD);
}

void reduce(char* buffer, int /*size*/, int count) {
  std::vector<char> other(count);
  MPI_Allreduce(g_rank == 0 ? buffer : other.data(), g_rank == 0 ? other.data() : buffer, count,
                MPI_BYTE, MPI_BXOR, MPI_COMM_WORLD);
}

template <class Access>
void in_a_window(char* buffer, int size, Access access) {
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(buffer, size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  access(window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

void put(char* buffer, int size, int count) {
  in_a_window(buffer, size, [=](MPI_Win window) {
    if (g_rank == 0) MPI_Put(buffer, count, MPI_BYTE, 1, 0, count, MPI_BYTE, window);
  });
}

void get(char* buffer, int size, int count) {
  in_a_window(buffer, size, [=](MPI_Win window) {
    if (g_rank == 1) MPI_Get(buffer, count, MPI_BYTE, 0, 0, count, MPI_BYTE, window);
  });
}

void accumulate(char* buffer, int size, int count) {
  in_a_window(buffer, size, [=](MPI_Win window) {
    if (g_rank == 0) {
      MPI_Accumulate(buffer, count, MPI_BYTE, 1, 0, count, MPI_BYTE, MPI_REPLACE, window);
    }
  });
}

constexpr struct {
  const char* name;
  Move move;
} kCalls[] = {{"send", send},        {"issend", send_to_a_posted_receive},
              {"bcast", broadcast},  {"gatherv", gather},
              {"allreduce", reduce}, {"put", put},
              {"get", get},          {"accumulate", accumulate}};

unsigned errors_from_using(const char* byte) {
  const unsigned before = VALGRIND_COUNT_ERRORS;
  if (*byte == 42) sched_yield();
  return VALGRIND_COUNT_ERRORS - before;
}

void try_call(const char* name, Move move, bool whole, int size, int round) {
  const int written = size / 2 + 1 + round;
  char* buffer = static_cast<char*>(g_rank == 1 && whole ? calloc(size, 1) : malloc(size));
  if (g_rank == 0) memset(buffer, 7, written);
  move(buffer, size, whole ? size : written);
  if (g_rank == 1) {
    const unsigned last = errors_from_using(buffer + written - 1);
    const unsigned next = errors_from_using(buffer + written);
    printf("%s %d: arrived %d, last %u, next %u\n", name, size, buffer[written - 1], last, next);
  }
  free(buffer);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &g_rank);
  for (int argument = 3; argument < argc; ++argument) {
    for (const auto& [name, move] : kCalls) {
      for (int round = 0; round < atoi(argv[2]); ++round) {
        try_call(name, move, std::string_view(argv[1]) == "whole", atoi(argv[argument]), round);
      }
    }
  }
  MPI_Finalize();
}
