# modes: default
$ . $HERE/two_loads.sh
$ ingot tag day-1 --at 1 --format csv | cut -d, -f1,2
tag,commit
day-1,1
$ ingot tag day-1
...tag "day-1" already names commit 1...
[1]
$ ingot tag 7
..."7" cannot be a tag...
[2]

# A tag, a commit's hash and a time all name a state. Times come from the log, not from the files.
$ IFS=, read -r _ _ time hash < <(ingot tag --format csv | tail -1)
$ cp -r lake moved; touch -d 2001-01-01 moved/log/*; rm -r lake; export INGOT_LAKE=moved
$ for at in day-1 ${hash:0:12} "$time" 2; do q --at "$at" 'SELECT sum(amount) FROM silver.payments' | tail -1; done
60.00
60.00
60.00
105.50
$ q --at day1 'SELECT 1'
..."day1" is no tag, commit or time of moved. Hint: ...day-1...
[2]
$ q --at 2001-01-01 'SELECT 1'
...moved had no commit yet at 2001-01-01
[1]

# A vacuum spares a tagged version, until the tag goes.
$ ingot compact >/dev/null; ingot vacuum --keep 0 >/dev/null
$ q 'SELECT sum(total) AS total FROM gold.accounts VERSION AS OF 1'
total
60.00
$ ingot tag day-1 --delete; ingot vacuum --keep 0 >/dev/null
$ q 'SELECT sum(total) AS total FROM gold.accounts VERSION AS OF 1'
...version 1 of gold.accounts was removed by a vacuum...
...
[1]
$ ingot tag late --at 1
...was removed by a vacuum...
[1]
$ ingot verify >/dev/null

# Every command that reads takes --at.
$ rm -r moved landing; unset INGOT_LAKE; . $HERE/two_loads.sh; at() { ingot "$@" --at 1 --format csv | grep -e ^gold -e ^amount -e '^[0-9]'; }
$ at tables; at profile silver.payments; at history silver.payments; at history
gold.accounts,1,2,...
amount,"decimal(12,2)",3,0,3,10.00,30.00,...
1,...,merge,3,3,0,0,1,...
1,...,run,SUCCESS,...
$ ingot diff silver.payments 1 2 --at 1
...silver.payments has no version 2...
[1]
