# The recipe for CTest's memcheck step:
#   cmake -B build -DCMAKE_BUILD_TYPE=Debug && cmake --build build --target check-rdma
cmake_minimum_required(VERSION 3.17)
project(example C)

# include(CTest) reads these options, so they come first.
set(rdma_logs "${CMAKE_BINARY_DIR}/rdma-logs")
set(MEMORYCHECK_COMMAND_OPTIONS
    "--tool=uverbscheck --trace-children=yes --xml=yes \"--xml-file=${rdma_logs}/%p.xml\"")
include(CTest)

add_executable(qp_test qp_test.c)
target_link_libraries(qp_test ibverbs)
add_test(NAME qp_test COMMAND qp_test)

# On a machine with an RDMA device, leave out uverbs-run.
add_custom_target(check-rdma
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${rdma_logs}"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${rdma_logs}"
  COMMAND uverbs-run "${CMAKE_CTEST_COMMAND}" -T memcheck --output-on-failure
  COMMAND uverbs-report --require-commands "${rdma_logs}"
  VERBATIM)
add_dependencies(check-rdma qp_test)
