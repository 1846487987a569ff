# modes: default
$ printf 'phone\nwhat do ya want for nothing?\n' > in.csv
$ cat > pipeline.yaml <<'END'
> pipeline: secrets
> tables:
>   bronze.people:
>     stages: [read_csv: {path: in.csv}, append]
>   silver.people:
>     stages:
>       - read: {table: bronze.people}
>       - select: ["keyed_hash(phone, 'PHONE_KEY') AS phone"]
>       - overwrite
> END

# A new key recomputes the table, and no key is stored. The digest is RFC 4231's second vector.
$ PHONE_KEY=the-first-secret ingot run -q pipeline.yaml
$ grep -rl the-first-secret lake
[1]
$ PHONE_KEY=Jefe ingot run -q pipeline.yaml
$ ingot sql --format csv "SELECT * FROM silver.people"
phone
5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843

$ PHONE_KEY= ingot run -q pipeline.yaml
pipeline.yaml:8:19: ...PHONE_KEY is not set...
[2]
