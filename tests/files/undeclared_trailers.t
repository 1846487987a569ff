# modes: default spill
$ . $HERE/helpers.sh
$ caught() { rm -rf lake; load "$1" 2>/dev/null; query 'SELECT coalesce(max(_rejection_reason), "row") FROM bronze.t_quarantine' | tail -1; }
$ each() { above=$1; shift; for last; do printf "$above$last\n" >a.csv; echo "$last $(caught 'read_csv: a.csv')"; done; }
$ rows='id,payee,v\nE1,Ann,12.50\nE2,Bo,7.25\nE3,Cy,1.00\n'

$ printf "${rows}TRL,3,20.75\n" >a.csv; QUIET= load 'read_csv: a.csv' 2>&1 | grep -o 'a.csv line.*'; rejected
a.csv line 5 looks like a trailer, and is quarantined: declare it with `trailer` to have its figures checked. If it is a row, set `trailer: none` and pass --replace a.csv
_source_line,_rejection_reason,_raw_record
5,trailer_record,"TRL,3,20.75"
$ sed -i 's/read_csv: a.csv/read_csv: {path: a.csv, trailer: none}/' p.yaml; ingot run -q p.yaml --replace a.csv; rejected
_source_line,_rejection_reason,_raw_record

# By its label, even with wrong figures; or by its figures.
$ each "$rows" TRAILER,9,99.00 EOF,, T,3,20.75 XX,3,20.75 ,,20.75 Summe,,20.75 Total,3,20.75
TRAILER,9,99.00 trailer_record
EOF,, trailer_record
T,3,20.75 trailer_record
XX,3,20.75 total_row
,,20.75 total_row
Summe,,20.75 total_row
Total,3,20.75 total_row

# With its label in another field or before its count, and above a closing remark.
$ each 'v,id\n10,A\n20,B\n' 30,TRAILER 30,Total; each "$rows" TRAILER0003,,2075
30,TRAILER trailer_record
30,Total trailer_record
TRAILER0003,,2075 trailer_record
$ for after in '\032' 'End of file\n'; do printf "${rows}TRAILER,3,20.75\n$after" >a.csv; caught 'read_csv: a.csv'; done
trailer_record
trailer_record

# Rows, each with a sign or two.
$ each 'id,v,n\nVan,10,1\nTruck,20,1\n' Trailer,500,2; each 'id,v,memo\nA,10,a\n' T,10, B,5,TRAILER
Trailer,500,2 row
T,10, row
B,5,TRAILER row
$ each "$rows" E4,Di,20.75 E4,,3 E4,, Trailer,Di,5.00 TRAILER,Di,5.00 T,Di,3
E4,Di,20.75 row
E4,,3 row
E4,, row
Trailer,Di,5.00 row
TRAILER,Di,5.00 row
T,Di,3 row
$ each 'firm,town,v\nEsso,Ulm,1.00\nBP,Pisa,2.00\n' Total,Paris,8.00
Total,Paris,8.00 row
$ each 'item,v\nBIKE,1\nCAR,2\n' TRAILER,7 c,3
TRAILER,7 row
c,3 row
$ each 'n,v,before\n1,10.25,0\n2,20.50,10.25\n3,5.00,30.75\n' 4,1.00,35.75 4,35.75,35.75
4,1.00,35.75 row
4,35.75,35.75 row

# In a long file, with blank rows after it.
$ long() { { echo id,n,v; seq 0 19999 | sed 's/.*/&,7,1.01/'; echo "$1"; yes ,, | head -9000; } >a.csv; caught 'read_csv: a.csv'; }
$ long X,20000,20200.00; long 20000,7,1.01
total_row
row

# A header record, where the file has a trailer too.
$ printf 'H,2024-03-01,2\nD,Ann,5.00\nD,Bo,6.00\nT,2,11.00\n' >a.csv
$ show 'read_csv: {path: a.csv, header: false}'; rejected
c1,c2,c3,_source_line
D,Ann,5.00,2
D,Bo,6.00,3
_source_line,_rejection_reason,_raw_record
1,header_record,"H,2024-03-01,2"
4,trailer_record,"T,2,11.00"

$ printf '{"id":"a","v":1.25}\n{"id":"b","v":2}\n{"id":"trailer","rows":2,"v":3.25}\n' >a.jsonl; caught 'read_json: a.jsonl'
trailer_record
$ printf '[{"id":"a","v":1},{"id":"b","v":2},{"id":"c","v":3}]' >a.json; caught 'read_json: a.json'
row

# Totals and repeated headers are no rejections that could stop a run.
$ { echo id,memo,v; for i in $(seq 12); do echo 'Subtotal,,1'; echo id,memo,v; done; echo a,b,1; } >a.csv; show 'read_csv: a.csv'
id,memo,v,_source_line
a,b,1,26

# A key of 0 is no record type, and single digits prove nothing.
$ rm -f a.*; count() { printf "$2" >$1; ingot sql --format csv "SELECT count(*) FROM '$1'" 2>&1 | tail -1; rm $1; }
$ count a.json '{"k":0,"g":1,"day":1,"x":4}\n{"k":1,"g":1,"day":2,"x":null}\n'
2
$ count a.csv 'k,g,day,x\n0,1,2,\n2,,2,1\n1,1,2,7\n'; count a.csv 'k,g,day,x\n1,0,2,\n2,,2,\n3,0,2,4\n'
3
3
$ count a.csv 'k,g,day,x\n1,2,1,7\n3,0,2,7\n,,2,\n'
...line 4 looks like a total or a balance of 2, but may as well be a posting...
