# Files that end early, entries that look alike, and an IBAN beside its national number.
# modes: default
$ . $HERE/helpers.sh

# A cut inside the next message's first tag or block, or inside a last balance.
$ for rest in : :2 ':20\n' { {1 '-}{5:{CHK:1' :64:C2501 ':64:C250102EUR5,' '{5:}' BANK; do anew; { statement 1 02 0 5 5; printf %b "$rest"; } >in/a; night; done
a is cut off in line 9. Hint: get a whole copy from the bank
a is cut off in line 9...
a is cut off in line 9...
a is cut off in line 9...
a is cut off in line 9...
a is cut off in line 9...
a is cut off in line 9...
1,5
1,5
1,5

# A cut between two messages shows on the next day, and the file may then grow.
$ { statement 1 02 0 5 5; statement 2 03 5 12 7; } >whole
$ for lines in 7 8; do anew; head -$lines whole >in/a; night; statement 3 04 12 13 1 >in/b; night; cp whole in/a; night; done
1,5
statement 3 of NL01 (b line 1) opens at 12.00 EUR on 2025-01-04, but statement 1 of NL01 (a line 1) closed at 5.00...
1,5
3,13
1,5
statement 3 of NL01 (b line 1) opens at 12.00 EUR on 2025-01-04, but statement 1 of NL01 (a line 1) closed at 5.00...
1,5
3,13

# Each argument is a report of entries of 5, written as TEXT or TEXT:REFERENCE.
$ READER=read_camt; five() { entry 5 "$([[ $1 != *:* ]] || echo "<AcctSvcrRef>${1#*:}</AcctSvcrRef>")<AddtlNtryInf>${1%:*}</AddtlNtryInf>"; }
$ reports() { anew; n=0; for all; do ID=R$((++n)) camt 052 "$(for one in $all; do five $one; done)" >in/$n; done; }
$ rows() { night "$@" | grep -v '^NOTE\|^[0-9]*,'; query "SELECT concat_ws(':', note, bank_reference) FROM bronze.t ORDER BY 1" 2>/dev/null | sed 1d | paste -sd' '; }

# The texts change as a reference comes or goes.
$ reports x y:A; night; rows 'repeats: skip'; reports x y:A; rows 'repeats: load'; reports y:A x; night
2 line 3 has an entry of 5.00 EUR like one in intraday report R1 of NL01 (1 line 2), and no bank reference to tell them apart: ...
x
x y:A
2 line 3 has an entry of 5.00 EUR like one in ...

# The loaded entry stands for the likest, in whatever order they come, and for one reference only.
$ reports x:A 'x x:A'; rows; reports x:A 'y:A x:A'; rows; reports x 'y:B x:A'; rows 'repeats: skip'
x x:A
x:A y:A
x y:B
$ reports x x:A x:B 'x:C x:B x:A'; rows 'repeats: skip'; reports x y:A; mv in/2 2; night >/dev/null; mv 2 in; rows 'repeats: skip'; ID=R3 camt 052 "$(five x)$(five y:A)" >in/3; rows 'repeats: skip'
x x:B x:C
x
x x

# Two pages of a report have two entries, and balances need no question.
$ page() { ID=P camt 052 "<RptPgntn><PgNb>$1</PgNb><LastPgInd>$2</LastPgInd></RptPgntn>" "$(five $3)" >in/p$1; }
$ reports x:A; page 1 false x; page 2 true x:A; rows; reports x; page 1 false y:B; page 2 false z:C; page 3 true x:A; rows 'repeats: skip'
x x:A
x y:B z:C
$ reports x:A; page 1 false x; page 2 true x:A; ID=R2 camt 052 "$(five x:A)" >in/q; rows
x x:A

# Page 10 is read before page 2, and like entries on them all count.
$ anew; for n in {1..10}; do page $n "$([ $n = 10 ] && echo true || echo false)" x; done; sed -i 's|</MsgId>|&<CreDtTm>2025-01-02T10:00:00</CreDtTm>|' in/*; night
10,50
$ anew; ID=1 camt 052 "$(balance OPBD 0)$(balance ITBD 5)" "$(five x)" >in/1; ID=2 camt 052 "$(balance OPBD 5)$(balance ITBD 10)" "$(five y:A)" >in/2; rows
x y:A

# One statement under two spellings.
$ READER=read_mt940 DE=DE89370400440532013000; both() { anew; { ACCOUNT=$1 statement 1 02 0 5 5; ACCOUNT=$2 statement 1 02 0 5 5; } >in/a; night "${@:3}" | tail -1; }
$ both $DE 37040044/532013000; both 41.71.64.300 NL91ABNA0417164300; both GB29NWBK60161331926819 '60-16-13 31926819'; both BE68539007547034 539-0075470-34EUR
1,5
1,5
1,5
1,5
$ both $DE 10020030/532013000; both $DE COBADEFF/532013000; both $DE 532013000 'accounts: same'; both 532013000 $DE 'accounts: different'; both $DE 532013000 '' --add a
2,10
statement 1 of COBADEFF/532013000 (a line 9) may be of the account DE89370400440532013000: are they one, or two? Hint: add `accounts: same`...
1,5
2,10
2,10

# A table goes from MT940 to camt, with a statement that comes as both, and then a gap.
$ anew; ACCOUNT=37040044/0532013000 statement 1 02 0 5 5 >in/a; night; rm in/a; READER=read_camt
1,5
$ day() { ID=$1 camt 053 "<ElctrncSeqNb>$1</ElctrncSeqNb>$(balance OPBD $2 $4)$(balance CLBD $3 $4)" "$(entry 5 | sed s/01-02/01-$4/)" | sed s/NL01/$DE/ >in/$1; }
$ day 1 0 5 02; night | tail -1; day 3 9 14 04; night
1,5
statement 3 of DE89370400440532013000 (3 line 2) opens at 9.00 EUR on 2025-01-04, but statement 1 of 37040044/0532013000 (a line 1) closed at 5.00...
1,5
