# What `ingot report` shows. Currencies are never added together.
report:
  figures:
    Ledger balances:
      description: All accounts on ${processing_date}
      sql: |
        SELECT currency_code, sum(ledger_balance) AS balance
        FROM platinum.account_360 GROUP BY ALL ORDER BY count(*) DESC, currency_code
    Posted credits:
      description: ${from_date} to ${processing_date}
      sql: |
        SELECT currency_code, sum(posted_credits) AS credits
        FROM platinum.daily_trend GROUP BY ALL ORDER BY sum(transaction_count) DESC, currency_code
    Posted debits:
      description: ${from_date} to ${processing_date}
      sql: |
        SELECT currency_code, sum(posted_debits) AS debits
        FROM platinum.daily_trend GROUP BY ALL ORDER BY sum(transaction_count) DESC, currency_code
    Accounts:
      description: Opened by ${processing_date}
      sql: SELECT count(*) FROM platinum.account_360
    Accounts at risk:
      description: Overdrawn, dormant or due a KYC review
      sql: |
        SELECT count(*) FROM platinum.account_360
        WHERE is_overdrawn OR is_dormant OR kyc_review_required

  charts:
    Daily debits and credits:
      description: Posted in the last 90 days of the period
      type: line
      per: currency
      sql: |
        SELECT currency_code AS currency, transaction_date,
               posted_credits AS credits, posted_debits AS debits
        FROM platinum.daily_trend
        WHERE transaction_date > date_add(:processing_date, -90)
        ORDER BY sum(transaction_count) OVER (PARTITION BY currency_code) DESC, 1, 2
    Balances by segment:
      description: Weighted by each customer's share of an account
      per: currency
      sql: |
        SELECT currency_code AS currency, coalesce(customer_segment, 'Unknown') AS segment,
               sum(allocated_ledger_balance) AS balance, sum(overdraft_exposure) AS overdraft
        FROM platinum.portfolio_position
        GROUP BY ALL
        ORDER BY sum(sum(customer_count)) OVER (PARTITION BY currency_code) DESC, 1, balance DESC, 2
    Monthly net flow by type:
      description: Posted credits less debits
      type: stacked
      per: currency
      series: transaction_type
      sql: |
        SELECT currency_code AS currency, date_format(transaction_date, 'yyyy-MM') AS month,
               transaction_type, sum(posted_credits - posted_debits) AS net
        FROM gold.fact_daily_totals
        WHERE transaction_date BETWEEN :from_date AND :processing_date
        GROUP BY ALL
        ORDER BY sum(sum(transaction_count)) OVER (PARTITION BY currency_code) DESC, 1, 2, 3
    Accounts at risk by type:
      description: Each counts once, under the first reason that holds
      type: stacked
      sql: |
        SELECT account_type, count_if(reason = 1) AS overdrawn,
               count_if(reason = 2) AS `KYC review`, count_if(reason = 3) AS dormant
        FROM (SELECT account_type,
                     CASE WHEN is_overdrawn THEN 1 WHEN kyc_review_required THEN 2
                          WHEN is_dormant THEN 3 END AS reason
              FROM platinum.account_360)
        GROUP BY ALL
        ORDER BY count(reason) DESC, account_type

  tables:
    Regions:
      description: Balances on ${processing_date}, and the period's transactions
      sql: |
        SELECT region, currency_code AS currency, sum(account_count) AS accounts,
               sum(overdrawn_count) AS overdrawn, sum(dormant_count) AS dormant,
               sum(transaction_count) AS transactions, sum(posted_net) AS posted_net,
               sum(ledger_balance) AS ledger_balance
        FROM platinum.branch_360 GROUP BY ALL ORDER BY currency, region
