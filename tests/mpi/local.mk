if HAVE_MPI
check_PROGRAMS += tests/mpi/boundary tests/mpi/example tests/mpi/in_flight
endif
tests_mpi_boundary_SOURCES = tests/mpi/boundary.cpp
tests_mpi_boundary_CXXFLAGS = $(AM_CXXFLAGS) $(MPI_CFLAGS) -DOMPI_SKIP_MPICXX
tests_mpi_boundary_LDADD = $(MPI_LIBS)

tests_mpi_in_flight_SOURCES = tests/mpi/in_flight.cpp
tests_mpi_in_flight_CXXFLAGS = $(tests_mpi_boundary_CXXFLAGS)
tests_mpi_in_flight_LDADD = $(MPI_LIBS)

tests_mpi_example_SOURCES = examples/mpi_test.c
tests_mpi_example_CFLAGS = $(MPI_CFLAGS)
tests_mpi_example_LDADD = $(MPI_LIBS)

tests/mpi/%.o: override CXXFLAGS += -O0

EXTRA_DIST += tests/mpi/conftest.py tests/mpi/test_gate.py tests/mpi/test_mpi.py
