-- The bank's star and reports, computed straight from the extracts in $LANDING as of $DAY.
-- A surrogate key is spelt as the business key and the start of the version that it stands for.
SET TimeZone = 'UTC';
CREATE SCHEMA ods;
CREATE SCHEMA gold;
CREATE SCHEMA platinum;
CREATE MACRO d() AS getenv('DAY')::DATE;
CREATE MACRO in_period(day) AS day BETWEEN getenv('FROM_DAY')::DATE AND d();
CREATE MACRO holds(version, day) AS version.valid_from <= day AND day < coalesce(version.valid_to, 'infinity');
CREATE MACRO money(text) AS try_cast(text AS DECIMAL(12,2));
CREATE MACRO number_of(day) AS strftime(day, '%Y%m%d')::INT;
CREATE MACRO extracts(name) AS TABLE
    SELECT * EXCLUDE (source_modified_at), source_modified_at::TIMESTAMPTZ::TIMESTAMP AS modified
    FROM read_csv(getenv('LANDING') || '/' || name || '/*.csv', all_varchar = true, header = true, union_by_name = true);

CREATE TABLE branch AS SELECT DISTINCT ON (branch_id) * FROM extracts('branch') ORDER BY modified DESC;
CREATE TABLE product AS SELECT DISTINCT ON (product_id) * FROM extracts('product') ORDER BY modified DESC;
CREATE TABLE account_rows AS
    SELECT DISTINCT account_id, primary_customer_id, branch_id, account_type, account_status, open_date::DATE AS open_date,
        close_date, currency_code, modified
    FROM extracts('account') WHERE account_status IN ('ACTIVE', 'CLOSED');
CREATE TABLE account AS SELECT DISTINCT ON (account_id) * FROM account_rows ORDER BY modified DESC;
CREATE TABLE customer_rows AS
    SELECT DISTINCT ON (customer_id, effective_from_date) customer_id, effective_from_date::DATE AS valid_from,
        full_name, address_line_1, city, state, postal_code, customer_segment, kyc_status, effective_from_date,
        modified AS source_modified_at
    FROM extracts('customer_history') ORDER BY modified DESC;
CREATE TABLE owner_rows AS
    SELECT DISTINCT ON (account_id, customer_id, effective_from_date) account_id, customer_id, ownership_role,
        ownership_percent::INT AS ownership_percent, effective_from_date::DATE AS valid_from
    FROM extracts('account_customer_history') ORDER BY modified DESC;
CREATE TABLE txn AS
    SELECT DISTINCT ON (transaction_id) * REPLACE (transaction_date::DATE AS transaction_date,
        money(transaction_amount) AS transaction_amount),
        arrival_timestamp::TIMESTAMPTZ::DATE - transaction_date::DATE AS lag, transaction_status = 'POSTED' AS posted
    FROM extracts('transaction') WHERE money(transaction_amount) IS NOT NULL ORDER BY modified DESC;
CREATE TABLE line AS
    SELECT DISTINCT ON (transaction_id, line_number) transaction_id, line_number, product_id, quantity::INT AS quantity,
        money(line_amount) AS line_amount
    FROM extracts('transaction_line') ORDER BY modified DESC;
CREATE TABLE balance AS
    SELECT DISTINCT ON (account_id, balance_date) account_id, balance_date::DATE AS balance_date, currency_code,
        money(COLUMNS('.*_amount'))
    FROM extracts('daily_account_balance') ORDER BY modified DESC;

CREATE TABLE gold.dim_branch AS SELECT branch_id AS branch_sk, * RENAME (modified AS source_modified_at),
        DATE '1900-01-01' AS valid_from, NULL AS valid_to, true AS is_current FROM branch
    UNION ALL BY NAME SELECT 'UNKNOWN' AS branch_sk, 'UNKNOWN' AS branch_id, true AS is_current;
CREATE TABLE gold.dim_product AS SELECT product_id AS product_sk, * RENAME (modified AS source_modified_at),
        DATE '1900-01-01' AS valid_from, NULL AS valid_to, true AS is_current FROM product
    UNION ALL BY NAME SELECT 'UNKNOWN' AS product_sk, 'UNKNOWN' AS product_id, true AS is_current;

-- A row that says the same as the one before it starts no version.
CREATE TABLE gold.dim_customer AS
    WITH changes AS (
        SELECT * FROM customer_rows
        QUALIFY [full_name, address_line_1, city, state, postal_code, customer_segment, kyc_status] IS DISTINCT FROM
            lag([full_name, address_line_1, city, state, postal_code, customer_segment, kyc_status])
            OVER (PARTITION BY customer_id ORDER BY valid_from))
    SELECT customer_id || ' ' || valid_from AS customer_sk, *,
        lead(valid_from) OVER (PARTITION BY customer_id ORDER BY valid_from) AS valid_to, valid_to IS NULL AS is_current
    FROM changes
    UNION ALL BY NAME SELECT 'UNKNOWN' AS customer_sk, 'UNKNOWN' AS customer_id, true AS is_current;
CREATE TABLE gold.dim_account AS
    WITH dated AS (
        SELECT * EXCLUDE (modified),
            if(modified = min(modified) OVER (PARTITION BY account_id), open_date::TIMESTAMP, modified) AS valid_from,
            lead(modified) OVER (PARTITION BY account_id ORDER BY modified) AS valid_to
        FROM account_rows)
    SELECT account_id || ' ' || valid_from AS account_sk, *, valid_to IS NULL AS is_current FROM dated
    UNION ALL BY NAME SELECT 'UNKNOWN' AS account_sk, 'UNKNOWN' AS account_id, true AS is_current;
CREATE MACRO account_on(id, day) AS (SELECT v FROM gold.dim_account v WHERE v.account_id = id AND holds(v, day));
CREATE MACRO customer_on(id, day) AS (SELECT v FROM gold.dim_customer v WHERE v.customer_id = id AND holds(v, day));

CREATE TABLE gold.fact_transactions AS
    SELECT transaction_id, number_of(transaction_date) AS date_key, coalesce(a.account_sk, 'UNKNOWN') AS account_sk,
        coalesce(customer_on(a.primary_customer_id, transaction_date).customer_sk, 'UNKNOWN') AS customer_sk,
        if(a.branch_id IN (SELECT branch_id FROM branch), a.branch_id, 'UNKNOWN') AS branch_sk,
        account_id, transaction_date, transaction_type, transaction_status, merchant_category, currency_code,
        transaction_amount, lag > 0 AS is_late_arrival
    FROM (SELECT *, account_on(t.account_id, transaction_date) AS a FROM txn t);
CREATE TABLE gold.fact_account_balance AS
    SELECT *, number_of(balance_date) AS date_key,
        coalesce(account_on(b.account_id, balance_date).account_sk, 'UNKNOWN') AS account_sk
    FROM balance b;
CREATE TABLE gold.fact_daily_totals AS
    SELECT transaction_date, currency_code, transaction_type, count(*) AS transaction_count,
        count_if(NOT posted) AS reversal_count, count_if(lag > 0) AS late_count,
        coalesce(sum(transaction_amount) FILTER (posted AND transaction_amount > 0), 0) AS posted_credits,
        coalesce(-sum(transaction_amount) FILTER (posted AND transaction_amount < 0), 0) AS posted_debits
    FROM txn GROUP BY ALL;
CREATE TABLE gold.bridge_account_customer AS
    SELECT *, valid_to IS NULL AS is_current,
        coalesce(account_on(o.account_id, o.valid_from).account_sk, 'UNKNOWN') AS account_sk,
        coalesce(customer_on(o.customer_id, o.valid_from).customer_sk, 'UNKNOWN') AS customer_sk
    FROM (SELECT *, lead(valid_from) OVER (PARTITION BY account_id, customer_id ORDER BY valid_from) AS valid_to
          FROM owner_rows) o
    WHERE ownership_percent > 0;
CREATE TABLE gold.bridge_transaction_product AS
    SELECT line.*, if(product_id IN (SELECT product_id FROM product), product_id, 'UNKNOWN') AS product_sk,
        account_id, transaction_date, transaction_status, currency_code
    FROM line LEFT JOIN txn USING (transaction_id);

CREATE VIEW period AS FROM txn WHERE in_period(transaction_date);
CREATE VIEW sold AS FROM line JOIN period USING (transaction_id) WHERE posted;
CREATE VIEW owners AS
    FROM (SELECT DISTINCT ON (account_id, customer_id) * FROM owner_rows WHERE valid_from <= d() ORDER BY valid_from DESC)
    WHERE ownership_percent > 0;
CREATE TABLE opened AS
    SELECT *, (SELECT b FROM balance b WHERE b.account_id = a.account_id AND balance_date <= d()
               ORDER BY balance_date DESC LIMIT 1) AS latest
    FROM account a WHERE open_date <= d();

CREATE TABLE ods.transactions_enriched AS
    SELECT transaction_id, transaction_date, transaction_type, transaction_status, transaction_amount, txn.currency_code,
        account_id, account_type, branch_id, branch_name, primary_customer_id, lag AS arrival_lag_days,
        customer_on(primary_customer_id, transaction_date).full_name AS full_name,
        customer_on(primary_customer_id, transaction_date).customer_segment AS customer_segment
    FROM txn LEFT JOIN account USING (account_id) LEFT JOIN branch USING (branch_id);
CREATE TABLE ods.branch_daily AS
    SELECT branch_id, branch_name, transaction_date, currency_code, count(*) AS transaction_count,
        count_if(arrival_lag_days > 0) AS late_count,
        coalesce(sum(transaction_amount) FILTER (transaction_status = 'POSTED'), 0) AS posted_net
    FROM ods.transactions_enriched GROUP BY ALL;
CREATE TABLE ods.account_position AS
    SELECT a.account_id, a.currency_code, latest.balance_date AS balance_date,
        latest.ledger_balance_amount AS ledger_balance, latest.available_balance_amount AS available_balance,
        count(transaction_id) AS posted_count_30d, coalesce(sum(transaction_amount), 0) AS posted_net_30d
    FROM opened a LEFT JOIN txn t ON (t.account_id, t.currency_code) = (a.account_id, a.currency_code)
        AND posted AND d() - transaction_date BETWEEN 0 AND 29
    GROUP BY ALL;

CREATE TABLE platinum.account_360 AS
    SELECT account_id, account_type, account_status, currency_code, branch_name, primary_customer_id,
        c.full_name AS full_name, c.customer_segment AS customer_segment, c.kyc_status AS kyc_status,
        latest.ledger_balance_amount AS ledger_balance, latest.available_balance_amount AS available_balance,
        (SELECT count(*) FROM period t WHERE t.account_id = a.account_id) AS transaction_count,
        (SELECT count(*) FROM period t WHERE t.account_id = a.account_id AND NOT posted) AS reversal_count,
        (SELECT coalesce(sum(transaction_amount), 0) FROM period t
         WHERE t.account_id = a.account_id AND t.currency_code = a.currency_code AND posted) AS posted_net,
        last_day AS last_transaction_date,
        (SELECT count(DISTINCT product_id) FROM sold s WHERE s.account_id = a.account_id) AS product_count,
        coalesce(len(shares), 0) AS owner_count, coalesce(list_sum(shares), 0) AS ownership_total,
        ledger_balance < 0 AS is_overdrawn, owner_count > 1 AS is_joint,
        c.kyc_status IS DISTINCT FROM 'VERIFIED' AS kyc_review_required, coalesce(d() - last_day > 90, true) AS is_dormant
    FROM (SELECT *, customer_on(primary_customer_id, d()) AS c,
              (SELECT list(ownership_percent) FROM owners o WHERE o.account_id = opened.account_id) AS shares,
              (SELECT max(transaction_date) FROM txn t
               WHERE t.account_id = opened.account_id AND posted AND transaction_date <= d()) AS last_day
          FROM opened) a
    LEFT JOIN branch USING (branch_id);

CREATE TABLE shared_postings AS
    SELECT people.customer_id, t.currency_code, transaction_amount * o.ownership_percent * 0.01 AS share
    FROM period t JOIN (SELECT DISTINCT account_id, customer_id FROM owner_rows) people USING (account_id)
    ASOF JOIN owner_rows o ON o.account_id = t.account_id AND o.customer_id = people.customer_id
        AND transaction_date >= o.valid_from
    WHERE posted;
CREATE TABLE platinum.customer_360 AS
    SELECT customer_id, currency_code, c.full_name AS full_name, c.customer_segment AS customer_segment,
        c.kyc_status AS kyc_status, len(accounts) AS account_count, allocated_ledger_balance, overdraft_exposure,
        (SELECT coalesce(sum(share), 0) FROM shared_postings s
         WHERE s.customer_id = h.customer_id AND s.currency_code = h.currency_code) AS allocated_posted_net,
        (SELECT count(DISTINCT product_id) FROM sold WHERE list_contains(accounts, account_id)) AS product_count,
        last_transaction_date,
        overdraft_exposure > 0 OR c.kyc_status IS DISTINCT FROM 'VERIFIED' OR dormant = len(accounts) AS is_at_risk
    FROM (SELECT *, customer_on(g.customer_id, d()) AS c FROM (
        SELECT customer_id, currency_code, list(account_id) AS accounts, count_if(is_dormant) AS dormant,
            coalesce(sum(ledger_balance * ownership_percent * 0.01), 0) AS allocated_ledger_balance,
            coalesce(-sum(ledger_balance * ownership_percent * 0.01) FILTER (is_overdrawn), 0) AS overdraft_exposure,
            max(last_transaction_date) AS last_transaction_date
        FROM owners JOIN platinum.account_360 USING (account_id) GROUP BY ALL) g) h;

CREATE TABLE platinum.transaction_yearly AS
    SELECT year(transaction_date) AS year, currency_code, transaction_type, count(*) AS transaction_count,
        count_if(NOT posted) AS reversal_count, count_if(lag > 0) AS late_count,
        coalesce(sum(transaction_amount) FILTER (posted), 0) AS posted_net
    FROM txn WHERE transaction_date <= d() GROUP BY ALL;
CREATE MACRO net_between(code, first, last) AS (
    SELECT coalesce(sum(p.transaction_amount), 0) FROM period p
    WHERE p.posted AND p.currency_code = code AND p.transaction_date BETWEEN first AND last);
CREATE TABLE platinum.daily_trend AS
    SELECT *, posted_credits - posted_debits AS posted_net,
        net_between(t.currency_code, t.transaction_date - 6, t.transaction_date) AS posted_net_7d,
        net_between(t.currency_code, DATE '1900-01-01', t.transaction_date) AS posted_net_to_date
    FROM (SELECT transaction_date, currency_code, count(*) AS transaction_count,
              sum(greatest(transaction_amount, 0) * posted::INT) AS posted_credits,
              sum(greatest(-transaction_amount, 0) * posted::INT) AS posted_debits
          FROM period GROUP BY ALL) t;
CREATE TABLE platinum.account_products AS
    SELECT account_id, product_id, currency_code, count(*) AS line_count, sum(quantity) AS quantity,
        sum(line_amount) AS line_amount
    FROM sold GROUP BY ALL;
CREATE TABLE platinum.product_activity AS
    SELECT product_id, product_name, product_category, currency_code, count(DISTINCT account_id) AS account_count,
        count(*) AS line_count, sum(quantity) AS quantity, sum(line_amount) AS line_amount
    FROM sold LEFT JOIN product USING (product_id) GROUP BY ALL;
CREATE TABLE platinum.portfolio_position AS
    SELECT customer_segment, state, currency_code, count(*) AS customer_count, count_if(is_at_risk) AS at_risk_count,
        sum(allocated_ledger_balance) AS allocated_ledger_balance, sum(overdraft_exposure) AS overdraft_exposure
    FROM (SELECT *, customer_on(c.customer_id, d()).state AS state FROM platinum.customer_360 c) GROUP BY ALL;
CREATE TABLE platinum.branch_360 AS
    SELECT branch_id, branch.branch_name, region, a.currency_code, count(*) AS account_count,
        count(DISTINCT a.primary_customer_id) AS customer_count, count(*) FILTER (is_overdrawn) AS overdrawn_count,
        count(*) FILTER (is_dormant) AS dormant_count, coalesce(sum(ledger_balance), 0) AS ledger_balance,
        sum(transaction_count) AS transaction_count, sum(posted_net) AS posted_net
    FROM platinum.account_360 a JOIN account USING (account_id) LEFT JOIN branch USING (branch_id) GROUP BY ALL;
