# What `ingot report` shows. It reads silver for amounts, which keeps the currencies apart.
report:
  figures:
    Debits: |
      SELECT currency, sum(amount) AS debits FROM silver.transactions
      WHERE transaction_type = 'DEBIT' GROUP BY ALL ORDER BY count(*) DESC, currency
    Credits: |
      SELECT currency, sum(amount) AS credits FROM silver.transactions
      WHERE transaction_type = 'CREDIT' GROUP BY ALL ORDER BY count(*) DESC, currency
    Transactions: SELECT sum(total_transactions) FROM gold.fact_daily_transactions
    Customers: SELECT count(*) FROM gold.dim_customer
    Accounts with no customer: |
      SELECT count(*) FROM gold.fact_customer_transactions WHERE customer_sk IS NULL

  charts:
    Daily debits and credits:
      type: line
      per: currency
      sql: |
        SELECT currency, transaction_date,
               sum(if(transaction_type = 'CREDIT', amount, 0)) AS credits,
               sum(if(transaction_type = 'DEBIT', amount, 0)) AS debits
        FROM silver.transactions
        GROUP BY ALL
        ORDER BY sum(count(*)) OVER (PARTITION BY currency) DESC, 1, 2
    Transactions by channel:
      type: stacked
      sql: |
        SELECT channel, count_if(transaction_type = 'CREDIT') AS credits,
               count_if(transaction_type = 'DEBIT') AS debits
        FROM silver.transactions GROUP BY ALL ORDER BY count(*) DESC, channel LIMIT 20
    Debits by merchant:
      description: The ten largest
      per: currency
      sql: |
        SELECT currency, merchant, sum(amount) AS debits
        FROM silver.transactions
        WHERE transaction_type = 'DEBIT'
        GROUP BY ALL
        QUALIFY row_number() OVER (PARTITION BY currency ORDER BY sum(amount) DESC, merchant) <= 10
        ORDER BY sum(count(*)) OVER (PARTITION BY currency) DESC, 1, debits DESC, 2
    Customers by city:
      description: The ten largest
      sql: |
        SELECT city, count(*) AS customers
        FROM gold.dim_customer GROUP BY ALL ORDER BY customers DESC, city LIMIT 10
