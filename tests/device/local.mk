include tests/device/cm/local.mk
