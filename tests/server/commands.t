# modes: default

$ echo secret | ingot user add ann --role analyst --attribute region=north --attribute 'note=a: "b" = #c' --users users
$ echo secret | ingot user add 'null' --role admin --users users
$ ingot user list --users users --format csv
user,role,attributes
ann,analyst,"{""region"":""north"",""note"":""a: \""b\"" = #c""}"
null,admin,{}
$ stat -c %a users; grep -o 'SCRAM-SHA-256\$4096:' users; grep -c '"secret",' users
600
SCRAM-SHA-256$4096:
SCRAM-SHA-256$4096:
0
[1]

$ echo other | ingot user add ann --role admin --users users
there is a user "ann" already. Hint: `ingot user change` gives another role or other attributes
[2]
$ ingot user change ann --role admin --users users; ingot user change null --attribute a=b --users users
$ ingot user list --users users --format csv | cut -c1-32
user,role,attributes
ann,admin,"{""region"":""north""
null,admin,"{""a"":""b""}"
$ ingot user change ann --users users
give a --role, or each --attribute, or both
[2]
$ echo secret | ingot user add eve --role analyst --role admin --users users
only one --role can be given
[2]
$ ingot user change ann --attribute 'region = north' --users users
--attribute must be NAME=VALUE, once for each name, not "region = north"
[2]
$ ingot user change ann --attribute region=north --attribute Region=south --users users
--attribute must be NAME=VALUE, once for each name, not "Region=south"
[2]
$ echo | ingot user password ann --users users
standard input must have a password of 1 to 1024 bytes, as a line of text
[2]
$ ingot user remove anne --users users
there is no user "anne". Hint: did you mean "ann"?
[2]
$ ingot user remove null --users users; ingot user list --users users --format csv | cut -d, -f1
user
ann

# The file is private, lies outside any lake, and is never written over another kind of file.
$ ingot sql 'CREATE TABLE gold.t AS SELECT 1 AS a' --lake other >/dev/null; ln -s other/gold link
$ echo secret | ingot user add bob --role analyst --users link/users
link/users lies in the lake other. Hint: keep the file of users outside it
[1]
$ echo 'pipeline: mine' >mine; chmod 600 mine; echo secret | ingot user add bob --role analyst --users mine
mine is no file of users. Hint: `ingot user add` makes one
[1]
$ chmod 640 users; ingot serve --users users --lake other --listen 127.0.0.1:0
others can read or write users. Hint: run chmod 600 on it
[1]

# The address is one that no machine has.
$ chmod 600 users; ingot serve --users users --lake other --listen 192.0.2.1:5433
192.0.2.1:5433 is not loopback, so it needs TLS. Hint: give --tls-cert and --tls-key
[2]
$ ingot serve --lake other
serve needs --users. Hint: `ingot user add` makes that file
[2]
$ ingot serve --users users --lake other --query-timeout soon
--query-timeout must be a time such as 30s or 10m, of up to a year, not "soon"
[2]
