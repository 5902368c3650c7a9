// Rank 1 answers rank 0's numbers with their sum and their count.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 100000 };

static int ask(long* numbers) {
  long answer[2];
  for (int i = 0; i < COUNT; i++) numbers[i] = 2;
  MPI_Send(numbers, COUNT, MPI_LONG, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(answer, 2, MPI_LONG, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  printf("%ld numbers make %ld\n", answer[1], answer[0]);
  return answer[0] != 2L * COUNT;
}

static void reply(long* numbers) {
  long answer[2] = {0, 0};
  MPI_Recv(numbers, COUNT, MPI_LONG, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  numbers[COUNT] = 0;  // Ends the list.
  while (answer[1] <= COUNT && numbers[answer[1]] > 0) answer[0] += numbers[answer[1]++];
  MPI_Send(answer, 2, MPI_LONG, 0, 0, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  int rank = 0;
  int failed = 0;
  long* numbers = malloc((COUNT + 1) * sizeof *numbers);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) failed = ask(numbers);
  if (rank == 1) reply(numbers);
  MPI_Finalize();
  free(numbers);
  return failed;
}
