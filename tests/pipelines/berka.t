# The example on the real bank data, whose SOURCE.txt gives the counts and sums.
# suite: data
# modes: default wire
$ ask() { ingot sql --format csv "$1" | tail -n +2; }
$ ingot run -q "$SOURCE/examples/berka" --set data="$SHARED_DATA/berka"
$ ask "SELECT table_name, rows FROM metadata.tables WHERE layer = 'silver' AND rows > 0 ORDER BY 1"
silver.account,4500
silver.card,892
silver.client,5369
silver.disp,5369
silver.district,77
silver.loan,682
silver.order,6471
silver.trans,49102
$ ask "SELECT count(*), sum(amount), min(date) FROM silver.trans"
49102,315486449.80,1993-01-01
$ ask "SELECT count(*), sum(clients), sum(cards), sum(transactions), sum(turnover), sum(borrowed),
>      sum(standing_orders) FROM gold.account_summary"
4500,5369,892,49102,315486449.80,103261740.00,21228993.60

# The rest, by awk on the files.
$ cd "$SHARED_DATA/berka"
$ net=$(awk -F';' 'NR > 1 { sub(/\./, "", $6); n += $4 ~ /PRIJEM/ ? $6 : -$6 } END { printf "%.0f", n }' trans.asc)
$ women=$(awk -F';' 'NR == FNR { woman[$1] = substr($2, 4, 2) + 0 > 50; next } /OWNER/ { n += woman[$2] } END { print n }' client.asc disp.asc)
$ cd - >/dev/null
$ ask "SELECT sum(net) * 100 = $net, count_if(owner_is_woman) = $women FROM gold.account_summary"
true,true
