# Rewritten rows are paired in parts when they do not fit in memory.
# modes: default
$ . $HERE/helpers.sh
$ follow() { run --memory 8M <<<'t.in: {stages: [read_delta: d, append]}'; csv 'SELECT _source_file, count(*), sum(v), max(_source_line) FROM t.in GROUP BY 1 ORDER BY 1' | sed 1d; }
$ log 'commit(0, protocol(), metadata(), add("a", [*range(50000), 7, 7]))'; follow
a,50002,1249975014,50002
$ log 'commit(1, remove("a"), add("b", [7, *range(49999, 25000, -1)]), add("c", [*range(25000), -1]))'; follow
a,50000,1249950007,50001
c,1,-1,25001
$ log 'commit(2, remove("b"), add("e", [7]))'; follow
a,25001,312487507,50001
c,1,-1,25001
