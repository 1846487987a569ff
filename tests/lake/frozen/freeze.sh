#!/bin/sh
# freeze.sh FILE.tar.gz: writes a small lake that uses each part of the format. Run it once for a new
# format; the lakes of earlier formats stay as they are.
set -eu
archive=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cp "$(dirname "$0")/pipeline.yaml" "$folder"
cd "$folder"
mkdir landing

load() {
    name=$1
    shift
    printf '%s\n' id,day,city,balance "$@" >"landing/$name.csv"
    ingot run -q pipeline.yaml
}

load 1 ann,2024-01-01,Bern,10.00 bob,2024-01-01,Chur,-20.50 cy,2024-01-01,Zug,30.00 di,2024-01-01,Sion,x
ingot tag january
load 2 ann,2024-02-01,Zürich,11.00 cy,2024-02-01,,
ingot sql "CREATE TABLE hand.types AS SELECT n, n % 3 = 0 AS flag, CAST(n AS double) / 8 AS ratio,
        CAST(n * n * 7919 % 1000 AS decimal(9,2)) - 500 AS amount,
        CAST(n AS decimal(30,0)) * -1000000000000 * 1000000000 AS huge,
        date_add(DATE '2024-01-01', n) AS day, if(n % 7 = 0, NULL, TIMESTAMP '2024-03-01 09:15:00') AS at,
        concat('ACC', lpad(CAST(n * 7919 % 100000 AS string), 6, '0')) AS account,
        if(n % 5 = 0, NULL, if(n % 2 = 0, 'EUR', 'CHF')) AS currency,
        repeat(substr('abcdefghijklmnopqrstuvwxyz', n % 26 + 1), n % 11) AS words,
        CAST(NULL AS string) AS nothing
    FROM (SELECT id AS n FROM range(1000))"
ingot sql "DELETE FROM hand.types WHERE n < 10"
ingot compact
ingot vacuum --keep 0
ingot sql "DELETE FROM hand.types WHERE n % 100 = 50"
ingot sql --threads 1 "CREATE TABLE hand.long AS SELECT id FROM range(2000000)"
ingot verify
tar --sort=name --owner=0 --group=0 --numeric-owner -czf "$archive" lake
