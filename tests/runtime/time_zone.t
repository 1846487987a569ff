# modes: default
# The runtime and the stages agree on what a pipeline's time zone means.
$ mkdir tests
$ cat > pipeline.yaml <<'END'
> params:
>   zone: UTC+5
>   cutoff: {type: timestamp, default: "2024-07-01 18:00"}
> time_zone: ${zone}
> tables:
>   gold.clock:
>     stages:
>       - sql: SELECT current_date AS today, :cutoff AS cutoff
>       - overwrite
> END
$ cat > tests/clock.yaml <<'END'
> five hours east:
>   now: 2024-07-01 21:00
>   expect:
>     gold.clock: |
>       today,      cutoff
>       2024-07-02, 2024-07-01 13:00
> summer time:
>   params: {zone: Europe/Berlin}
>   expect: {gold.clock: "cutoff\n2024-07-01 16:00"}
> an offset stands:
>   params: {cutoff: "2024-07-01 18:00+01:00"}
>   expect: {gold.clock: "cutoff\n2024-07-01 17:00"}
> END
$ ingot test .
...
3 passed

$ ingot check . --set zone=localtime
...unknown time zone "localtime". Hint: ...
[2]
