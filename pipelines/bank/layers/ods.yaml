# The operational store has the registered columns alone, whatever else an extract brings.
for_each:
  - list: sources
    as: source
    where: {load_type: merge}
    defaults: {conserve: {}}
    tables:
      "ods.${source.name}":
        description: "Each ${source.name} as it now stands"
        grain: "${source.key}"
        conserve: "${source.conserve}"
        stages:
          - read: {table: "silver.${source.name}", rows: new}
          - select: ["${source.columns}", source_modified_at]
          - merge: {key: "${source.key}", order: source_modified_at}

  - list: sources
    as: source
    where: {load_type: history}
    tables:
      "ods.${source.name}":
        description: "The ${source.name} as periods"
        grain: ["${source.entity}", valid_from]
        stages:
          - read: {table: "silver.${source.name}", rows: new}
          - select: ["${source.columns}", source_modified_at]
          - scd: {key: "${source.entity}", time: effective_from_date, order: source_modified_at}

tables:
  ods.account_history:
    description: Each account's versions, dated by their source; gold.dim_account backdates the first
    grain: [account_sk]
    stages:
      - read: {table: silver.account_versions, rows: new}
      - select: [account_id, primary_customer_id, branch_id, account_type, account_status,
                 open_date, close_date, currency_code, source_modified_at]
      - scd: {key: [account_id], time: source_modified_at, surrogate: account_sk, unknown: true}

  ods.transactions_enriched:
    description: Transactions with their account and branch of today, and that customer on their date
    grain: [transaction_id]
    stages:
      - read: {table: ods.transaction}
      - lookup:
          table: ods.account
          key: [account_id]
          columns: [account_type, branch_id, primary_customer_id]
      - lookup: {table: ods.branch, key: [branch_id], columns: [branch_name]}
      - lookup:
          table: ods.customer_history
          key: [primary_customer_id AS customer_id]
          as_of: transaction_date
          columns: [full_name, customer_segment]
      - select: [transaction_id, transaction_date, transaction_type, transaction_status,
                 transaction_amount, currency_code, account_id, account_type, branch_id,
                 branch_name, primary_customer_id, full_name, customer_segment,
                 "datediff(CAST(arrival_timestamp AS date), transaction_date) AS arrival_lag_days"]
      - overwrite

  ods.account_position:
    description: Each opened account's latest balance, and the 30 days up to the processing date
    grain: [account_id]
    stages:
      - sql: |
          WITH balances AS (
            SELECT account_id, currency_code, max(balance_date) AS balance_date,
                   max_by(ledger_balance_amount, balance_date) AS ledger_balance,
                   max_by(available_balance_amount, balance_date) AS available_balance
            FROM ods.daily_account_balance
            WHERE balance_date <= :processing_date
            GROUP BY account_id, currency_code
          ), recent AS (
            SELECT account_id, currency_code, count(*) AS posted_count,
                   sum(transaction_amount) AS posted_net
            FROM ods.transaction
            WHERE transaction_status = 'POSTED'
              AND transaction_date BETWEEN date_add(:processing_date, -29) AND :processing_date
            GROUP BY account_id, currency_code
          )
          SELECT account_id, currency_code, balance_date, ledger_balance, available_balance,
                 coalesce(posted_count, 0) AS posted_count_30d,
                 coalesce(posted_net, 0) AS posted_net_30d
          FROM ods.account
          LEFT JOIN balances USING (account_id, currency_code)
          LEFT JOIN recent USING (account_id, currency_code)
          WHERE open_date <= :processing_date
      - overwrite

  ods.branch_daily:
    description: Each branch's transactions, by day and currency
    stages:
      - read: {table: ods.transactions_enriched}
      - aggregate:
          by: [branch_id, branch_name, transaction_date, currency_code]
          values:
            - count(*) AS transaction_count
            - count(*) FILTER (WHERE arrival_lag_days > 0) AS late_count
            - sum(if(transaction_status = 'POSTED', transaction_amount, 0)) AS posted_net
      - overwrite
