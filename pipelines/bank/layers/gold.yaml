# The star. Every dimension has an "unknown" row with the key -1, at which a fact points until its
# own row arrives. Nothing here depends on the processing date. A table with no stages has its
# query in models/gold.
macros:
  # A measure of amounts is NULL for a group that has several currencies.
  in_one(currency, total): if(min(currency) = max(currency), total, NULL)

tables:
  gold.dim_date:
    description: The calendar
    grain: [date_key]
    stages:
      - date_dimension: {from: "${calendar_from}", to: "${calendar_to}", unknown: true}
      - overwrite

  # Type 1: all of a key's rows claim one period, and the latest takes it.
  gold.dim_branch:
    description: Branches as they now stand (type 1)
    grain: [branch_sk]
    columns:
      branch_id: {unique: true}
    stages:
      - read: {table: ods.branch, rows: new}
      - derive: {_since: "DATE '1900-01-01'"}
      - scd:
          key: [branch_id]
          time: _since
          order: source_modified_at
          surrogate: branch_sk
          unknown: true

  gold.dim_product:
    description: Products as they now stand (type 1)
    grain: [product_sk]
    columns:
      product_id: {unique: true}
    stages:
      - read: {table: ods.product, rows: new}
      - derive: {_since: "DATE '1900-01-01'"}
      - scd:
          key: [product_id]
          time: _since
          order: source_modified_at
          surrogate: product_sk
          unknown: true

  gold.dim_customer:
    description: Every version of each customer (type 2)
    grain: [customer_sk]
    stages:
      - read: {table: silver.customer_history, rows: new}
      - select: [customer_id, full_name, address_line_1, city, state, postal_code, customer_segment,
                 kyc_status, effective_from_date, source_modified_at]
      - scd:
          key: [customer_id]
          time: effective_from_date
          order: source_modified_at
          surrogate: customer_sk
          unknown: true

  gold.dim_account:
    description: Every version of each account (type 2); the first holds from the day it opened
    grain: [account_sk]
    columns:
      valid_from: The first instant of this version
      valid_to: The first instant of the next one, or NULL

  gold.fact_transactions:
    description: A row a transaction, with the account and primary customer of its date
    grain: [transaction_id]
    columns:
      date_key: {references: gold.dim_date.date_key}
      account_sk:
        description: The account's version on the transaction's date
        references: gold.dim_account.account_sk
      customer_sk:
        description: The version, on that date, of the account's primary customer
        references: gold.dim_customer.customer_sk
      branch_sk: {references: gold.dim_branch.branch_sk}
      transaction_amount: A credit is positive, and a debit negative
      is_late_arrival: It arrived on a later day than its own
    measures:
      transactions: {sql: count(*), description: Posted and reversed ones}
      posted_credits:
        sql: >-
          in_one(currency_code, sum(if(transaction_status = 'POSTED', greatest(transaction_amount, 0), 0)))
        format: "#,##0.00"
      posted_debits:
        sql: >-
          in_one(currency_code, -sum(if(transaction_status = 'POSTED', least(transaction_amount, 0), 0)))
        description: As a positive amount
        format: "#,##0.00"
      net_flow: {sql: MEASURE(posted_credits) - MEASURE(posted_debits), format: "#,##0.00"}
      reversal_rate:
        sql: try_divide(count_if(transaction_status = 'REVERSED'), MEASURE(transactions))
        format: "0.00%"
    stages:
      - read: {table: ods.transaction}
      - lookup: {table: gold.dim_date, key: [transaction_date AS date], surrogate: date_key}
      - lookup:
          table: gold.dim_account
          key: [account_id]
          as_of: transaction_date
          surrogate: account_sk
          columns: [primary_customer_id, branch_id]
      - lookup:
          table: gold.dim_customer
          key: [primary_customer_id AS customer_id]
          as_of: transaction_date
          surrogate: customer_sk
      - lookup: {table: gold.dim_branch, key: [branch_id], surrogate: branch_sk}
      - select: [transaction_id, date_key, account_sk, customer_sk, branch_sk, account_id,
                 transaction_date, transaction_type, transaction_status, merchant_category,
                 currency_code, transaction_amount,
                 CAST(arrival_timestamp AS date) > transaction_date AS is_late_arrival]
      - overwrite

  gold.fact_account_balance:
    description: An account's balances at the end of a day
    grain: [account_id, balance_date]
    columns:
      date_key: {references: gold.dim_date.date_key}
      account_sk: {references: gold.dim_account.account_sk}
    measures:
      ledger_balance:
        sql: in_one(currency_code, sum(ledger_balance_amount))
        description: On the period's last day
        last: balance_date
        format: "#,##0.00"
      available_balance:
        sql: in_one(currency_code, sum(available_balance_amount))
        last: balance_date
        format: "#,##0.00"
      overdrawn_accounts:
        sql: count_if(ledger_balance_amount < 0)
        last: balance_date
    stages:
      - read: {table: ods.daily_account_balance}
      - lookup: {table: gold.dim_date, key: [balance_date AS date], surrogate: date_key}
      - lookup:
          table: gold.dim_account
          key: [account_id]
          as_of: balance_date
          surrogate: account_sk
      - select: [account_id, balance_date, date_key, account_sk, currency_code,
                 ledger_balance_amount, available_balance_amount, overdraft_limit_amount]
      - overwrite

  gold.fact_daily_totals:
    description: The transactions summed by day, currency and type, for the reports over time
    grain: [transaction_date, currency_code, transaction_type]
    columns:
      transaction_type:
        values: [CARD_PURCHASE, DIRECT_DEPOSIT, ACH_DEBIT, ATM_WITHDRAWAL, TRANSFER]
      transaction_count: Posted and reversed ones
      late_count: Those that arrived on a later day than their own
      posted_credits: {description: The total of the posted credits, not_null: true}
      posted_debits: {description: "The total of the posted debits, as a positive amount", not_null: true}

  gold.bridge_account_customer:
    description: Who owned how much of an account, and when; the keys are those of the first day
    grain: [account_id, customer_id, valid_from]
    columns:
      account_sk: {references: gold.dim_account.account_sk}
      customer_sk: {references: gold.dim_customer.customer_sk}
    stages:
      - read: {table: ods.account_customer_history}
      - filter: ownership_percent > 0
      - lookup: {table: gold.dim_account, key: [account_id], as_of: valid_from, surrogate: account_sk}
      - lookup:
          table: gold.dim_customer
          key: [customer_id]
          as_of: valid_from
          surrogate: customer_sk
      - select: [account_sk, customer_sk, account_id, customer_id, ownership_role,
                 ownership_percent, valid_from, valid_to, is_current]
      - overwrite

  gold.bridge_transaction_product:
    description: The products on each transaction's lines
    grain: [transaction_id, line_number]
    columns:
      product_sk: {references: gold.dim_product.product_sk}
    stages:
      - read: {table: ods.transaction_line}
      - lookup: {table: gold.dim_product, key: [product_id], surrogate: product_sk}
      - join:
          table: ods.transaction
          type: left
          using: [transaction_id]
          cardinality: many_to_one
          columns: [account_id, transaction_date, transaction_status, currency_code]
      - select: ["* EXCEPT (source_modified_at)"]
      - overwrite
