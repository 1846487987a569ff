# Types, layouts and encodings that only other programs write.
$ . $HERE/helpers.sh; build <<'END'
> column("int96.parquet", INT96, 1, struct.pack("<qI", 12 * 3600 * 10**9, 2460858))
> column("local.parquet", INT64, 2, pack("q", 2224756800000, 64076356800000), timestamp("ms", False))
> column("nanos.parquet", INT64, 2, pack("q", 1500, -1), timestamp("ns", True))
> column("far.parquet", INT64, 1, pack("q", 2**63 - 1), timestamp("ms", True))
> column("float.parquet", FLOAT, 3, pack("f", 0.1, 1234.56, -3e-30))
> column("half.parquet", FIXED, 2, pack("e", -1.5, 6e-8), {2: 2, 10: {15: {}}})
> column("u32.parquet", INT32, 1, pack("I", 2**32 - 1), {6: 13})
> column("u64.parquet", INT64, 1, pack("Q", 2**64 - 1), {6: 14})
> column("time.parquet", INT32, 1, pack("i", 3723004), {6: 7})
> column("uuid.parquet", FIXED, 1, bytes(range(16)), {2: 16, 10: {14: {}}})
> column("money.parquet", BYTES, 2, texts(b"\xff\x38", bytes(19) + b"\7"), {6: 5, 7: 2, 8: 50})
> column("interval.parquet", FIXED, 1, bytes(12), {2: 12, 6: 21})
> write("packed.parquet", 3, [leaf("v", INT32, OPTIONAL)], [(3, page(3, b"\xa0" + pack("i", 4, 5), level_encoding=4))])
> deltas = lambda first, step: b"\x80\1\4\2" + thrift(first) + thrift(step) + bytes(4)
> write("shared.parquet", 2, [leaf("v", BYTES, more=UTF8)], [(2, page(2, deltas(0, 2) + deltas(4, -3) + b"axlee", 7))])
> write("split.parquet", 2, [leaf("v", INT32)], [(2, page(2, bytes([1, 2, 0, 1, 0, 0, 0, 0]), 9))])
> fallback = dictionary(1, texts(b"a")) + page(2, b"\0\4", 8) + page(0, b"") + page(1, texts(b"b"))
> write("fallback.parquet", 3, [leaf("v", BYTES, more=UTF8)], [(3, fallback)])
> # A row that goes on in the next page.
> pair = page(1, levels(0) + levels(2) + pack("i", 1)) + page(2, levels(1, 0) + levels(2, 1) + pack("i", 2))
> item = leaf("x", INT32)
> for name, elements in {
>     "two_levels": [group("v", 1, converted=3), leaf("e", INT32, REPEATED)],
>     "three_levels": [group("v", 1, converted=3), group("bag", 1, REPEATED), item],
>     "tuples": [group("v", 1, converted=3), group("v_tuple", 1, REPEATED), item],
>     "keys": [group("v", 1, converted=1), group("key_value", 1, REPEATED, 2), item],
>     "bare": [group("v", 1), leaf("e", INT32, REPEATED)],
> }.items():
>     write(name + ".parquet", 2, elements, [(3, pair)], 1)
> END
$ values() { for name; do show $name.parquet | tail -n +2 | paste -sd' '; done; }
$ values half u32 u64 time uuid money packed shared split fallback two_levels three_levels tuples keys bare
-1.5 5.9604644775390625e-08
4294967295
18446744073709551615
01:02:03.004
00010203-0405-0607-0809-0a0b0c0d0e0f
-2.00 0.07
4  5
axle axe
1 258
a a b
"[1,2]" []
"[1,2]" []
"[{""x"":1},{""x"":2}]" []
"[1,2]" []
"{""e"":[1,2]}" "{""e"":[]}"
$ load() { rm -rf lake; run <<<"t.in: {stages: [read_parquet: {path: $1}, ${2:+$2, }append]}" && csv 'SELECT v FROM t.in' | tail -n +2; }

# A float is the decimal that it was typed as.
$ load float.parquet 'filter: v > 0, cast: {columns: {v: "decimal(9,2)"}}'; values float
0.10
1234.56
0.1 1234.56 -3e-30

# INT96 is an instant. A time with no zone is in the pipeline's, with summer time in any year.
$ for name in int96 local; do
>   printf 'pipeline: p\ntime_zone: Europe/Berlin\ntables:\n  t.%s: {stages: [read_parquet: %s.parquet, append]}\n' $name $name >zoned.yaml
>   ingot run zoned.yaml --quiet; csv "SELECT v FROM t.$name"; done; values local
v
2025-07-01 12:00:00
v
2040-07-01 10:00:00
4000-07-01 10:00:00
2040-07-01 12:00:00 4000-07-01 12:00:00

$ load nanos.parquet; load 'nanos.parquet, nanoseconds: truncate'
...nanos.parquet: column "v": a timestamp has nanoseconds, which would be lost. Hint: ...`nanoseconds: truncate`
1970-01-01 00:00:00.000001
1969-12-31 23:59:59.999999
$ show far.parquet | tail -1; show interval.parquet
...far.parquet: column "v": a timestamp on 292278994-08-17 is outside the years 1 to 9999...
...interval.parquet: column "v": Ingot has no type for an interval. Hint: leave it out with `ignore`
[1]
