-- Gold-style queries over the lakehouse tables, in SQL that both engines take. Each ends in a small
-- result, so that printing it is not what gets timed. `setup` runs once, untimed.

-- name: setup
CREATE TABLE gold.account_tiers AS
SELECT customer_id AS account_id, valid_from, valid_to, (customer_sk + period * period) % 5 AS tier
FROM gold.dim_customer
CROSS JOIN (VALUES (1, DATE '2024-01-01', DATE '2024-03-15'),
                   (2, DATE '2024-03-15', DATE '2024-07-01'),
                   (3, DATE '2024-07-01', DATE '2024-10-20'),
                   (4, DATE '2024-10-20', DATE '2030-01-01')) AS periods (period, valid_from, valid_to)

-- name: few groups
SELECT transaction_type, channel, currency, count(*) AS n, sum(amount) AS total, max(amount) AS largest
FROM silver.transactions
GROUP BY transaction_type, channel, currency

-- name: many groups
SELECT account_id, currency, count(*) AS n, sum(amount) AS total
FROM silver.transactions
GROUP BY account_id, currency
ORDER BY total DESC, account_id, currency
LIMIT 100

-- name: a group for most rows
SELECT visits, count(*) AS account_days, sum(total) AS total
FROM (SELECT account_id, transaction_date, count(*) AS visits, sum(amount) AS total
      FROM silver.transactions
      GROUP BY account_id, transaction_date) AS days
GROUP BY visits

-- name: count distinct
SELECT month(transaction_date) AS month_number, count(DISTINCT account_id) AS accounts
FROM silver.transactions
GROUP BY 1

-- name: star join
SELECT c.city, t.channel, count(*) AS n, sum(t.amount) AS total
FROM silver.transactions t
JOIN gold.dim_customer c ON c.customer_id = t.account_id
JOIN gold.fact_daily_transactions d ON d.transaction_date = t.transaction_date
WHERE c.account_open_date >= DATE '2012-01-01' AND d.total_debits > 2 * d.total_credits
GROUP BY c.city, t.channel

-- name: as-of join
SELECT a.tier, count(*) AS n, sum(t.amount) AS total
FROM silver.transactions t
JOIN gold.account_tiers a
  ON a.account_id = t.account_id AND t.transaction_date >= a.valid_from AND t.transaction_date < a.valid_to
GROUP BY a.tier

-- name: top three a group
SELECT merchant, transaction_id, amount
FROM silver.transactions
QUALIFY row_number() OVER (PARTITION BY merchant ORDER BY amount DESC, transaction_id) <= 3

-- name: running total
SELECT channel, max(running) AS highest, sum(running) AS total
FROM (SELECT channel,
             sum(amount) OVER (PARTITION BY account_id ORDER BY transaction_timestamp) AS running
      FROM silver.transactions) AS balances
GROUP BY channel

-- name: selective filter
SELECT transaction_id, account_id, amount, merchant, transaction_timestamp
FROM silver.transactions
WHERE transaction_date BETWEEN DATE '2024-06-10' AND DATE '2024-06-16' AND amount > 24000 AND channel = 'atm'

-- name: text and conditions
SELECT upper(substr(merchant, 1, 4)) AS town,
       sum(CASE WHEN transaction_type = 'DEBIT' THEN -amount ELSE amount END) AS net,
       count(*) FILTER (WHERE hour(transaction_timestamp) < 6) AS at_night
FROM silver.transactions
WHERE merchant LIKE '%er%'
GROUP BY 1
