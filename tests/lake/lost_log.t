# A lake that has lost its log is not an empty one, and nothing is written to it or removed.
# modes: default
$ . $HERE/two_loads.sh
$ mv lake/log log; find lake | sort > before
$ for call in tables history verify compact 'vacuum --keep 0' 'tag close' 'restore --at 1' 'run pipeline.yaml'; do
>   ingot $call 2>&1 && echo passed || true
> done | uniq -c
...8 lake/log is missing, but the lake holds the files of tables. Hint: put the log back from a copy...
$ ingot sql 'CREATE TABLE hand.notes (n int)'
lake/log is missing...
[1]
$ find lake | sort | diff before -
$ mkdir lake/log; ingot run pipeline.yaml
lake/log/latest.commit is missing...
[1]
$ rmdir lake/log; mv log lake; ingot verify >/dev/null

# Nor is one that has kept the log's folder and its lock, whether or not it has `reached-N`.
$ cp -r lake copy; rm copy/log/*.commit; ingot run pipeline.yaml --lake copy
copy/log/latest.commit is missing, but the lake holds the files of tables...
[1]
$ rm copy/reached-2; ingot run pipeline.yaml --lake copy
copy/log/latest.commit is missing, but the lake holds the files of tables...
[1]

# A log from an older backup is refused, until its owner gives up what came later.
$ cp -r lake/log log; printf 'id,account,amount\n9,di,1.00\n' >landing/3.csv; ingot run -q pipeline.yaml
$ rm -r lake/log landing/3.csv; mv log lake; find lake | sort > before
$ for call in tables 'vacuum --keep 0' 'run pipeline.yaml'; do ingot $call 2>&1 || true; done | uniq -c
...3 lake/log/0000000003.commit is missing: the log has lost its newest commits. Hint: put the log back from a copy; to give up what came after commit 2, remove lake/reached-3
$ find lake | sort | diff before -
$ ingot verify --format csv 2>/dev/null
fault,affects
lake/log/0000000003.commit is missing,commit 3
[1]
$ rm lake/reached-3; ingot run -q pipeline.yaml; q 'SELECT count(*) AS n FROM bronze.payments'; ls -d lake/reached-*
n
6
lake/reached-3
