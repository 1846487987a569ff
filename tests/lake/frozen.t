# Every release opens a lake of format 1, which frozen/freeze.sh wrote, and goes on from it.
# modes: default
$ tar -xzf $HERE/frozen/format-1.tar.gz --touch; cp $HERE/frozen/pipeline.yaml .
$ q() { ingot sql --format csv "$@" | tail -n +2; }
$ ingot verify --format csv | cut -d, -f1,4
commits,head
9,3bce0ad4ae90fe4291879bb9aad2322263f8a5aae0762758dfca6f0758f247bf
$ q 'SELECT * FROM silver.accounts ORDER BY id'; q --at january 'SELECT sum(balance) FROM silver.accounts'
ann,2024-02-01,Zürich,11.00
bob,2024-01-01,Chur,-20.50
19.50
$ q 'SELECT count(*), sum(id) FROM hand.long'
2000000,1999999000000
$ q 'SELECT * FROM hand.types VERSION AS OF 1' 2>&1 | grep -o 'removed by a vacuum'; true
removed by a vacuum
$ cat > expected.py <<'END'
> import datetime, string
> for n in (n for n in range(10, 1000) if n % 100 != 50):
>     print(n, str(n % 3 == 0).lower(), n * 125, f"{n * n * 7919 % 1000 - 500}.00", n * -(10**21),
>           datetime.date(2024, 1, 1) + datetime.timedelta(n), "2024-03-01 09:15:00" * (n % 7 > 0),
>           f"ACC{n * 7919 % 100000:06}", ["EUR", "CHF"][n % 2] * (n % 5 > 0),
>           string.ascii_lowercase[n % 26:] * (n % 11) or '""', "", sep=",")
> END
$ q 'SELECT n, flag, CAST(ratio * 1000 AS int), amount, huge, day, at, account, currency, words, nothing
>   FROM hand.types' | diff - <($PYTHON expected.py) | head -5

# The stages find what they had stored: loaded files, key indexes, deleted keys and surrogates.
$ mkdir landing; printf '%s\n' id,day,city,balance ann,2024-02-01,Zürich,11.00 cy,2024-02-01,, > landing/2.csv
$ printf '%s\n' id,day,city,balance bob,2024-03-01,Biel,1.00 cy,2024-01-15,Zug,5.00 > landing/3.csv
$ ingot run -q pipeline.yaml; q 'SELECT count(*) FROM bronze.moves'; q 'SELECT * FROM silver.accounts ORDER BY id'
8
ann,2024-02-01,Zürich,11.00
bob,2024-03-01,Biel,1.00
$ q 'SELECT sk, id, city, valid_from, valid_to FROM gold.cities ORDER BY sk'
1,ann,Bern,2024-01-01,2024-02-01
2,bob,Chur,2024-01-01,2024-03-01
3,cy,Zug,2024-01-01,2024-02-01
4,di,Sion,2024-01-01,
5,ann,Zürich,2024-02-01,
6,bob,Biel,2024-03-01,
$ q 'SELECT id, _rejection_reason FROM silver.accounts_quarantine'
di,invalid_balance
$ ingot compact >/dev/null; ingot vacuum --keep 0 >/dev/null; ingot verify --head 3bce0ad4ae90fe42 >/dev/null
