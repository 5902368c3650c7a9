if HAVE_MPI
check_PROGRAMS += tests/mpi/boundary
endif
tests_mpi_boundary_SOURCES = tests/mpi/boundary.cpp
tests_mpi_boundary_CXXFLAGS = $(AM_CXXFLAGS) $(MPI_CFLAGS) -DOMPI_SKIP_MPICXX
tests_mpi_boundary_LDADD = $(MPI_LIBS)

tests/mpi/%.o: override CXXFLAGS += -O0

EXTRA_DIST += tests/mpi/test_mpi.py
