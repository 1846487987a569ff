# A copy of the lake has new file times, and knows its past all the same: times come from the log.
# modes: default
$ echo 'tables: {bronze.t: {stages: [read_csv: "*.csv", append]}}' >p.yaml
$ printf 'n\n1\n' >a.csv; ingot run -q p.yaml; monday=$(date -u '+%F %T.%6N')
$ printf 'n\n2\n' >b.csv; ingot run -q p.yaml; cp -r lake copy
$ as_of() { ingot sql --lake copy --format csv "SELECT sum(n::int) AS n FROM bronze.t TIMESTAMP AS OF '$1'"; }
$ as_of "$monday"
n
1
$ find copy -exec touch -d 2001-01-01 {} +; as_of "$monday"
n
1
