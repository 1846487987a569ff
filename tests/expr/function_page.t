# modes: default
# If this fails, run `make function-page`.
$ "$BUILD/tests/expr/function_page" | diff "$SOURCE/docs/functions.md" -
