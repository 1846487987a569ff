# A stage that emits a malformed batch, loses rows or crashes is named, and the lake is unharmed.
# modes: default
$ cc -shared -fPIC -I"$SOURCE/core/include" -o faulty.so "$HERE/faulty.c"; ulimit -c 0
$ cat >pipeline.yaml <<'END'
> pipeline: faults
> plugins: [.]
> params: {fault: {type: string, default: none}}
> tables:
>   gold.t:
>     stages:
>       - values: {columns: {id: int}, rows: [[1], [2], [3]]}
>       - faulty: "${fault}"
>       - overwrite
> END
$ ingot run -q .
$ for fault in type length offsets codes encoding schema loss crash abort exit unsized option crash_in_bind; do
>   if { ingot run -q . --set fault=$fault; } >error 2>&1; then echo "$fault passed"; fi
>   grep -q faulty error || { echo "$fault: not named"; cat error; }
> done
$ ingot sql --format csv 'SELECT * FROM gold.t'; ingot history gold.t --format csv | wc -l
id,extra
1,x
2,x
3,x
2
$ ingot verify >/dev/null && ingot run -q .
