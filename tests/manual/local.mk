EXTRA_DIST += tests/manual/__init__.py tests/manual/catalogue.py tests/manual/stage.c \
  tests/manual/stage.h tests/manual/test_catalogue.py tests/manual/test_examples.py \
  tests/manual/test_links.py
