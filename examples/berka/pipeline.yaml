# The Czech bank of the PKDD'99 Discovery Challenge, from its eight files to an account summary.
#   ingot run examples/berka --set data=FOLDER
pipeline: berka
params:
  data: {type: path, description: "The folder of account.asc, card.asc and the rest"}

lists:
  files:
    - {name: account, key: account_id, types: {date: date}, formats: {date: yyMMdd}}
    - {name: card, key: card_id, types: {issued: timestamp}, formats: {issued: "yyMMdd HH:mm:ss"}}
    - {name: client, key: client_id}
    - {name: disp, key: disp_id}
    - {name: district, key: A1}
    - {name: loan, key: loan_id, types: {date: date, amount: &money "decimal(12,2)"}, formats: {date: yyMMdd}}
    - {name: order, key: order_id, types: {amount: *money}}
    - {name: trans, key: trans_id, types: {date: date, amount: *money, balance: *money}, formats: {date: yyMMdd}}

for_each:
  - list: files
    as: file
    defaults: {types: {}, formats: {}}
    tables:
      "bronze.${file.name}":
        stages:
          - read_csv: {path: "${data}/${file.name}.asc", delimiter: ";"}
          - audit: {source_system: berka}
          - append
      "silver.${file.name}":
        stages:
          - read: {table: "bronze.${file.name}", rows: new}
          - cast:
              columns: "${file.types}"
              formats: "${file.formats}"
              century_from: 1900
          - merge: {key: ["${file.key}"]}

tables:
  gold.account_summary:
    grain: [account_id]
    stages:
      - sql: |
          WITH activity AS (
            SELECT account_id, count(*) AS transactions, sum(amount) AS turnover,
                   sum(if(type = 'PRIJEM', amount, -amount)) AS net
            FROM silver.trans GROUP BY 1
          ), people AS (  -- A woman's birth number has 50 added to its month.
            SELECT account_id, count(DISTINCT client_id) AS clients, count(card_id) AS cards,
                   bool_or(d.type = 'OWNER' AND substr(birth_number, 3, 2) > '50') AS owner_is_woman
            FROM silver.disp d JOIN silver.client USING (client_id) LEFT JOIN silver.card USING (disp_id)
            GROUP BY 1
          ), loans AS (SELECT account_id, sum(amount) AS borrowed FROM silver.loan GROUP BY 1
          ), orders AS (SELECT account_id, sum(amount) AS standing_orders FROM silver.order GROUP BY 1)
          SELECT account_id, date AS opened, A2 AS district, clients, cards, owner_is_woman,
                 transactions, turnover, net, borrowed, standing_orders
          FROM silver.account
          JOIN silver.district ON A1 = district_id
          LEFT JOIN people USING (account_id) LEFT JOIN activity USING (account_id)
          LEFT JOIN loans USING (account_id) LEFT JOIN orders USING (account_id)
      - overwrite

checks:
  every transaction is counted: >-
    (SELECT sum(turnover) FROM gold.account_summary) = (SELECT sum(amount) FROM silver.trans)
