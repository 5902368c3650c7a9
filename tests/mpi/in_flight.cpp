// Rank 0 changes each message after MPI_Isend: in the legal ways, and once too early.

#include <mpi.h>

#include <vector>

namespace {

constexpr int kRendezvousSize = 1000000;

struct Message {
  explicit Message(int to) {
    MPI_Isend(bytes.data(), kRendezvousSize, MPI_BYTE, to, 0, MPI_COMM_WORLD, &request);
  }
  void wait() { MPI_Wait(&request, MPI_STATUS_IGNORE); }

  std::vector<char> bytes = std::vector<char>(kRendezvousSize);
  MPI_Request request = MPI_REQUEST_NULL;
};

void receive() {
  std::vector<char> bytes(kRendezvousSize);
  MPI_Recv(bytes.data(), kRendezvousSize, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void change_after_waiting() {
  Message message(1);
  [[maybe_unused]] const volatile char reading_is_legal = message.bytes.back();
  message.wait();
  message.bytes.back() = 1;
}

void change_after_receiving_it_oneself() {
  Message message(0);
  receive();
  message.wait();
  message.bytes.back() = 1;
}

void change_too_early() {
  Message message(1);
  *static_cast<volatile char*>(&message.bytes.back()) = 1;
  message.wait();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    change_after_waiting();
    change_after_receiving_it_oneself();
    change_too_early();
  } else {
    receive();
    receive();
  }
  MPI_Finalize();
}
