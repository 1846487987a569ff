# Loads two days into ./lake. Day 2 restates payment 2, adds 4, and has a bad amount.
cp "$HERE/pipeline.yaml" . && mkdir landing
printf 'id,account,amount\n1,ann,10.00\n2,bob,20.00\n3,bob,30.00\n' >landing/1.csv
ingot run -q pipeline.yaml
printf 'id,account,amount\n2,bob,25.50\n4,cy,40.00\n5,cy,oops\n' >landing/2.csv
ingot run -q pipeline.yaml
q() { ingot sql --format csv "$@"; }
