"""How the cases of --uverbs-explain are run."""

PROGRAM = "tests/explain/cases"
SHOWN = "--uverbs-explain=yes"
AS_ERRORS = "--uverbs-explain=error"
# Without these files the tool takes the device for hardware, and asks it nothing.
HIDE_REASONS = 'rm "$SYSFS_PATH"/class/{infiniband_verbs/uverbs0,misc/rdma_cm}/reasons'
