# modes: default
# A value that is used twice is computed once, so nesting does not double the work.
$ nest() { local e=x; for _ in $(seq 100); do e=${1/@/$e}; done; echo "$e"; }
$ ingot sql --format csv "SELECT $(nest 'nullif(@, 2)') AS a, $(nest 'greatest(@, 2)') AS b,
>     $(nest 'CASE @ WHEN 1 THEN 3 WHEN 3 THEN 1 END') AS c, $(nest 'int(@ BETWEEN 1 AND 2)') AS d
>     FROM (VALUES (1), (2), (3)) t(x)"
a,b,c,d
1,2,1,1
,2,,1
3,3,3,0

$ ingot sql --format csv "SELECT x IN ($(seq -s, 0 2 20000)) AS even, greatest(x, $(seq -s, 5000)) AS most,
>     x$(printf ' + 1%.0s' $(seq 900)) AS sum FROM (VALUES (7), (19998)) t(x)"
even,most,sum
false,5000,907
true,19998,20898
