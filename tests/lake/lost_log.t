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
