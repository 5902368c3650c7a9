EXTRA_DIST += \
  tests/kernel/__init__.py \
  tests/kernel/vm/__init__.py tests/kernel/vm/__main__.py tests/kernel/vm/guest.py \
  tests/kernel/vm/init tests/kernel/vm/pair tests/kernel/vm/provision tests/kernel/vm/serve
