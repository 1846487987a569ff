# A changed row of a joined table finds the old rows with its key, however that text is stored.
# modes: default
$ cat > p.yaml <<'END'
> tables:
>   bronze.fact:
>     stages: [read_csv: {path: "fact*.csv"}, append]
>   bronze.name:
>     stages: [read_csv: {path: "name*.csv"}, append]
>   gold.named:
>     stages:
>       - sql: SELECT id, name FROM bronze.fact f LEFT JOIN bronze.name n ON f.k <=> n.k
>       - overwrite
> END
$ run() { ingot run p.yaml 2>errors | grep -o 'kept up\|[a-z]*computed'; }
$ named() { ingot sql --format csv "SELECT * FROM gold.named WHERE name IS NOT NULL ORDER BY id" | tail -n +2; }
$ printf '%s\n' k,name nobody,none > name1.csv

# One pattern; several, with texts too long for one; a dictionary; and plain text.
$ (echo id,k; seq 1000 1999 | sed 's/.*/a&,A-&/') > fact1.csv; run
computed
$ (echo id,k; seq 1000 1999 | sed 's/.*/b&,B&x\nc&,&.5/'; echo d1,; echo d2,12345678901234567; echo d3,a-key-that-is-longer-than-thirty-two-bytes-7; echo d4,no digit) > fact2.csv; run
kept up
$ (echo id,k; seq 100 399 | sed 's/.*/e&,often/'; echo e400,seldom) > fact3.csv; run
kept up
$ (echo id,k; seq 1000 1999 | tr 0-9 a-j | sed 's/.*/f&,&/') > fact4.csv; run
kept up

# `A-1500` has the digits of `B1500x`, and is not its key.
$ printf '%s\n' k,name A-1000,first A-1999,last B1500x,b 1234.5,c 12345678901234567,digits > name2.csv
$ printf '%s\n' a-key-that-is-longer-than-thirty-two-bytes-7,long 'no digit,word' seldom,e bcde,f >> name2.csv; run
kept up
$ printf '%s\n' k,name ,null > name3.csv; run
kept up
$ named
a1000,first
a1999,last
b1500,b
c1234,c
d1,null
d2,digits
d3,long
d4,word
e400,e
fbcde,f
