# What the planner knows of a restricted table, and change feeds.
# modes: default tiny
$ cat > pipeline.yaml <<'END'
> pipeline: p
> time_zone: Asia/Tokyo
> tables:
>   gold.store:
>     grain: [store]
>     stages: [{sql: "SELECT n AS store, n % 2 AS region FROM (SELECT explode(sequence(1, 4)) AS n)"}, overwrite]
>   gold.sales:
>     columns: {store: {references: gold.store.store}}
>     measures: {total: sum(store), half: sum(store) / 4, day: max(date(seen))}
>     stages:
>       - sql: SELECT store, TIMESTAMP '2024-03-02 01:00:00' AS seen FROM gold.store, (VALUES (1), (2)) v(n)
>       - overwrite
> access:
>   r: {read: [gold], rows: {gold.store: region = 1, gold.sales: store / 2 < 2}}
>   masked: {read: [gold], mask: {gold.store: {store: "1"}}, reveal: {gold.sales: {gold.store.store: [store]}}}
> END
$ ingot run -q .; as() { ingot sql --format csv --role "$@"; }
$ STAR="SELECT region, MEASURE(total) FROM gold.store JOIN gold.sales USING (store) GROUP BY 1 ORDER BY 1"
$ as r "$STAR" | xargs; as r "EXPLAIN $STAR" | grep -c window || true
region,total 1,8
0

# A mask makes a key repeat.
$ as masked "$STAR" | xargs
region,total 0,2 1,2

# Measures and rules keep the pipeline's division and zone.
$ as r --dialect postgres --time-zone America/Lima 'SELECT MEASURE(half) * 2 = 6 AND 7 / 2 = 3 AS ok, MEASURE(day), max(seen::date) FROM gold.sales' | tail -1
true,2024-03-02,2024-03-01

# Of equal rows, a feed has as many as came or went.
$ ingot sql "CREATE TABLE gold.f AS SELECT k, map('a', k) AS m, s FROM (VALUES (1, 'a'), (1, 'b'), (NULL, 'c')) v(k, s);
>   INSERT OVERWRITE gold.f SELECT k, map('a', k), 'z' FROM (VALUES (1), (1), (1), (NULL), (2)) v(k)" > /dev/null
$ echo '  feed: {read: [gold.f], hide: {gold.f: [s]}}' >> pipeline.yaml; ingot run -q .
$ as feed --dialect postgres "SELECT k, _change_type, _version FROM table_changes('gold.f', 1)" | xargs
k,_change_type,_version ,insert,1 1,insert,1 1,insert,1 1,insert,2 2,insert,2

# A pipeline that takes all tables over ends the other's grants.
$ sed '1s/p$/q/; /^access/,$d' pipeline.yaml > q.yaml; ingot run -q q.yaml --take-over; as r 'SELECT 1'
...permission denied: the lake has no role "r"...
[1]
