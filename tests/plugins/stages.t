# The shipped stages, tested as an outside author's are.
# modes: default
$ ingot test "$HERE/stages" | grep -v ^PASS
5 passed
