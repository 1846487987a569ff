# What `ingot bench` reports; never how fast anything is.
# modes: default
$ bench() { ingot bench "$@" --repeat 1 --threads 2 --format csv; }
$ bench filter --rows 2000 --save saved.json | cut -d, -f1-3
stage,threads,batch_rows
filter,2,1024
filter,2,8192
filter,2,65536
memcpy,2,1024
...
nothing,2,65536
$ bench filter --rows 2000 --batch-rows 1024 --compare saved.json | head -2 | sed 's/-\?[0-9.]\+/N/g'
stage,threads,batch_rows,rows_per_s,mb_per_s,ns_per_row,spread_percent,peak_mb,saved_ns,change_percent
filter,N,N,N,N,N,N,N,N,N
$ printf 'payee\nBakery\n' >payees.csv
$ bench filter --input payees.csv
filter: ...amount...
[2]
$ bench filter --input payees.csv --options "payee <> ''" | grep -c ^filter
3

# Every case that `make bench` measures can run.
$ diff <(bench --rows 500 | cut -d, -f1 | sed 1d) <(sed -n 's/^\([a-z0-9_]*\):.*/\1/p' "$SOURCE/plugins/bench.yaml"; echo memcpy; echo nothing)

$ bench "$SOURCE/pipelines/lakehouse" 2>/dev/null | cut -d, -f1,2 | grep -cx silver.transactions,merge
1
$ ls
payees.csv
saved.json
