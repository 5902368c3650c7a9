# A job for .github/workflows/. It needs no RDMA hardware and no kernel module.
# It expects uverbscheck's source in third_party/uverbscheck, as a submodule or an unpacked tarball.
name: RDMA checks
on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  uverbscheck:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install packages
        run: |
          apt-get update
          apt-get install --yes ca-certificates cmake git
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Install uverbscheck
        run: third_party/uverbscheck/bootstrap install
      - name: Build
        run: |
          cmake -B build -DCMAKE_BUILD_TYPE=Debug
          cmake --build build
      - name: Test
        run: |
          mkdir build/rdma-logs
          uverbs-run ctest --test-dir build -T memcheck --output-on-failure
      - name: Gate
        if: ${{ !cancelled() }}
        run: uverbs-report --require-commands --junit junit.xml --sarif findings.sarif build/rdma-logs
      - uses: github/codeql-action/upload-sarif@v3
        if: ${{ !cancelled() }}
        with:
          sarif_file: findings.sarif
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: rdma-logs
          path: |
            junit.xml
            build/rdma-logs
