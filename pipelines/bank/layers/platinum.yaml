# Reports as of :processing_date. "The period" runs from :from_date to it, both included.
# Amounts in different currencies are never added together.
tables:
  platinum.transaction_yearly:
    description: Each year's transactions up to the processing date, by currency and type
    grain: [year, currency_code, transaction_type]
    stages:
      - sql: |
          SELECT year(transaction_date) AS year, currency_code, transaction_type,
                 sum(transaction_count) AS transaction_count,
                 sum(reversal_count) AS reversal_count,
                 sum(late_count) AS late_count,
                 sum(posted_credits - posted_debits) AS posted_net
          FROM gold.fact_daily_totals
          WHERE transaction_date <= :processing_date
          GROUP BY ALL
          ORDER BY ALL
      - overwrite

  platinum.daily_trend:
    description: Each day of the period that had transactions, by currency
    grain: [transaction_date, currency_code]
    stages:
      - sql: |
          WITH days AS (
            SELECT transaction_date, currency_code,
                   sum(transaction_count) AS transaction_count,
                   sum(posted_credits) AS posted_credits,
                   sum(posted_debits) AS posted_debits,
                   sum(posted_credits - posted_debits) AS posted_net
            FROM gold.fact_daily_totals
            WHERE transaction_date BETWEEN :from_date AND :processing_date
            GROUP BY ALL
          )
          SELECT *,
                 sum(posted_net) OVER (PARTITION BY currency_code ORDER BY transaction_date
                                       RANGE BETWEEN INTERVAL 6 DAYS PRECEDING AND CURRENT ROW)
                   AS posted_net_7d,
                 sum(posted_net) OVER (PARTITION BY currency_code ORDER BY transaction_date)
                   AS posted_net_to_date
          FROM days
          ORDER BY transaction_date, currency_code
      - overwrite

  platinum.account_products:
    description: The products on the lines of each account's posted transactions of the period
    grain: [account_id, product_id, currency_code]
    stages:
      - sql: |
          SELECT account_id, product_id, currency_code, count(*) AS line_count,
                 coalesce(sum(quantity), 0) AS quantity, sum(line_amount) AS line_amount
          FROM gold.bridge_transaction_product
          WHERE transaction_status = 'POSTED' AND product_id IS NOT NULL
            AND transaction_date BETWEEN :from_date AND :processing_date
          GROUP BY ALL
      - overwrite

  platinum.product_activity:
    description: Each product's posted lines of the period, by currency
    grain: [product_id, currency_code]
    stages:
      - sql: |
          SELECT product_id, product_name, product_category, currency_code,
                 count(*) AS account_count, sum(line_count) AS line_count,
                 sum(quantity) AS quantity, sum(line_amount) AS line_amount
          FROM platinum.account_products
          LEFT JOIN gold.dim_product USING (product_id)
          GROUP BY ALL
      - overwrite

  platinum.account_360:
    description: Each opened account, with its customer, balance, activity and flags
    grain: [account_id]
    stages:
      - sql: |
          WITH activity AS (
            SELECT t.account_id,
                   count_if(transaction_date >= :from_date) AS transaction_count,
                   count_if(transaction_date >= :from_date AND transaction_status = 'REVERSED')
                     AS reversal_count,
                   sum(transaction_amount) FILTER (WHERE transaction_date >= :from_date
                     AND transaction_status = 'POSTED' AND t.currency_code = a.currency_code)
                     AS posted_net,
                   max(transaction_date) FILTER (WHERE transaction_status = 'POSTED')
                     AS last_transaction_date
            FROM gold.fact_transactions t
            JOIN ods.account a ON a.account_id = t.account_id
            WHERE transaction_date <= :processing_date
            GROUP BY t.account_id
          ), products AS (
            SELECT account_id, count(DISTINCT product_id) AS product_count
            FROM platinum.account_products
            GROUP BY account_id
          ), owners AS (
            SELECT account_id, count(*) AS owner_count, sum(ownership_percent) AS ownership_total
            FROM gold.bridge_account_customer
            WHERE valid_from <= :processing_date AND (valid_to IS NULL OR :processing_date < valid_to)
            GROUP BY account_id
          )
          SELECT account_id, account_type, account_status, currency_code, branch_name,
                 primary_customer_id, full_name, customer_segment, kyc_status,
                 ledger_balance, available_balance,
                 coalesce(transaction_count, 0) AS transaction_count,
                 coalesce(reversal_count, 0) AS reversal_count,
                 coalesce(posted_net, 0) AS posted_net,
                 last_transaction_date,
                 coalesce(product_count, 0) AS product_count,
                 coalesce(owner_count, 0) AS owner_count,
                 coalesce(ownership_total, 0) AS ownership_total
          FROM ods.account
          JOIN ods.account_position USING (account_id, currency_code)
          LEFT JOIN activity USING (account_id)
          LEFT JOIN products USING (account_id)
          LEFT JOIN owners USING (account_id)
          LEFT JOIN gold.dim_branch USING (branch_id)
          LEFT JOIN gold.dim_customer c ON c.customer_id = primary_customer_id
            AND c.valid_from <= :processing_date
            AND (c.valid_to IS NULL OR :processing_date < c.valid_to)
      - derive:
          is_overdrawn: ledger_balance < 0
          is_joint: owner_count > 1
          kyc_review_required: kyc_status IS NULL OR kyc_status <> 'VERIFIED'
          is_dormant: >-
            last_transaction_date IS NULL OR datediff(:processing_date, last_transaction_date) > 90
      - overwrite

  platinum.customer_360:
    description: Each customer's share of the accounts that they own, by currency
    grain: [customer_id, currency_code]
    stages:
      - sql: |
          WITH holdings AS (
            SELECT customer_id, currency_code, account_id, ownership_percent, ledger_balance,
                   last_transaction_date, is_dormant
            FROM gold.bridge_account_customer
            JOIN platinum.account_360 USING (account_id)
            WHERE valid_from <= :processing_date AND (valid_to IS NULL OR :processing_date < valid_to)
          ), positions AS (
            SELECT customer_id, currency_code, count(*) AS account_count,
                   sum(coalesce(ledger_balance, 0) * ownership_percent) / 100 AS balance,
                   sum(if(ledger_balance < 0, -ledger_balance, 0) * ownership_percent) / 100
                     AS overdraft,
                   max(last_transaction_date) AS last_transaction_date,
                   bool_and(is_dormant) AS all_dormant
            FROM holdings
            GROUP BY ALL
          ), products AS (
            SELECT h.customer_id, h.currency_code, count(DISTINCT p.product_id) AS product_count
            FROM platinum.account_products p
            JOIN holdings h ON h.account_id = p.account_id
            GROUP BY ALL
          ), postings AS (
            -- By the share of each transaction's day, so accounts since given up count too.
            SELECT o.customer_id, t.currency_code,
                   sum(t.transaction_amount * o.ownership_percent) / 100 AS net
            FROM gold.fact_transactions t
            JOIN gold.bridge_account_customer o ON o.account_id = t.account_id
              AND o.valid_from <= t.transaction_date
              AND (o.valid_to IS NULL OR t.transaction_date < o.valid_to)
            WHERE t.transaction_status = 'POSTED'
              AND t.transaction_date BETWEEN :from_date AND :processing_date
            GROUP BY ALL
          ), customers AS (
            SELECT customer_id, full_name, customer_segment, kyc_status
            FROM gold.dim_customer
            WHERE valid_from <= :processing_date AND (valid_to IS NULL OR :processing_date < valid_to)
          )
          SELECT customer_id, currency_code, full_name, customer_segment, kyc_status, account_count,
                 CAST(balance AS decimal(24,4)) AS allocated_ledger_balance,
                 CAST(overdraft AS decimal(24,4)) AS overdraft_exposure,
                 CAST(coalesce(net, 0) AS decimal(24,4)) AS allocated_posted_net,
                 coalesce(product_count, 0) AS product_count,
                 last_transaction_date,
                 overdraft > 0 OR kyc_status IS NULL OR kyc_status <> 'VERIFIED' OR all_dormant
                   AS is_at_risk
          FROM positions
          LEFT JOIN products USING (customer_id, currency_code)
          LEFT JOIN postings USING (customer_id, currency_code)
          LEFT JOIN customers USING (customer_id)
      - overwrite

  platinum.portfolio_position:
    description: Balances weighted by ownership, by the owner's segment and state
    stages:
      - read: {table: platinum.customer_360}
      - lookup:
          table: gold.dim_customer
          key: [customer_id]
          as_of: ":processing_date"
          columns: [state]
      - aggregate:
          by: [customer_segment, state, currency_code]
          values:
            - count(*) AS customer_count
            - count_if(is_at_risk) AS at_risk_count
            - sum(allocated_ledger_balance) AS allocated_ledger_balance
            - sum(overdraft_exposure) AS overdraft_exposure
      - overwrite

  platinum.branch_360:
    description: Each branch's accounts, by currency
    stages:
      - read: {table: platinum.account_360}
      - lookup: {table: ods.account, key: [account_id], columns: [branch_id]}
      - lookup: {table: gold.dim_branch, key: [branch_id], columns: [region]}
      - aggregate:
          by: [branch_id, branch_name, region, currency_code]
          values:
            - count(*) AS account_count
            - count(DISTINCT primary_customer_id) AS customer_count
            - count_if(is_overdrawn) AS overdrawn_count
            - count_if(is_dormant) AS dormant_count
            - sum(coalesce(ledger_balance, 0)) AS ledger_balance
            - sum(transaction_count) AS transaction_count
            - sum(posted_net) AS posted_net
      - overwrite
