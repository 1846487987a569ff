# The statements of a withdrawn member or partition file are forgotten with its rows.
# modes: default
$ . $HERE/helpers.sh
$ run() { printf 'pipeline: bank\ntables:\n  bronze.t: {stages: [read_mt940: "%s", append]}\n' "$1" >p.yaml; ingot run -q p.yaml "${@:2}" 2>&1 | sed -n 's/^.*read_mt940: //p'; query 'SELECT count(*), CAST(sum(amount) AS int) FROM bronze.t' | sed 1d; }
$ statement 1 02 0 5 5 >one; statement 2 03 5 12 7 >two; statement 3 04 12 13 1 >three

# So the next one finds a gap, and the same one again is no repeat.
$ tar cf in/a.tar one two; run 'in/*.tar/*'; tar cf in/a.tar one; touch -d '1 hour ago' in/a.tar; run 'in/*.tar/*' --replace a.tar
2,12
1,5
$ tar cf in/c.tar three; run 'in/*.tar/*'
statement 3 of NL01 (c.tar/three line 1) opens at 12.00 EUR on 2025-01-04, but statement 1 of NL01 (a.tar/one line 1) closed at 5.00...
1,5
$ TEXT=Again statement 2 03 5 12 7 >again; tar cf in/b.tar again; run 'in/*.tar/*'
3,13

# One file takes the place of two.
$ anew; mkdir in/day=1; cp one two in/day=1; run 'in/*/*'; rm in/day=1/*; cat one two >in/day=1/both; run 'in/*/*' --replace day=1
2,12
2,12
$ rm in/day=1/*; cp one in/day=1/first; run 'in/*/*' --replace day=1; mkdir in/day=2; cp three in/day=2; run 'in/*/*'
1,5
statement 3 of NL01 (day=2/three line 1) opens at 12.00 EUR on 2025-01-04, but statement 1 of NL01 (day=1/first line 1) closed at 5.00...
1,5

# A statement from the middle leaves a gap at once.
$ anew; tar cf in/a.tar one two three; run 'in/*.tar/*'; tar cf in/a.tar one three; touch -d '1 hour ago' in/a.tar; run 'in/*.tar/*' --replace a.tar
3,13
statement 3 of NL01 (a.tar/three line 1) opens at 12.00 EUR on 2025-01-04, but statement 1 of NL01 (a.tar/one line 1) closed at 5.00...
3,13
