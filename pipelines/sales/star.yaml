tables:
  gold.DimCustomer:
    description: Every version of each customer (type 2)
    grain: [customer_sk]
    stages:
      - union: [silver.crm_customers, silver.shop_customers]
      - scd:
          key: [customer_id]
          time: modified_on
          order: _priority
          surrogate: customer_sk
          unknown: true

  gold.DimProduct:
    description: Products as they now stand (type 1)
    grain: [product_sk]
    stages:
      - read: {table: silver.products, rows: new}
      - derive: {_since: "DATE '1900-01-01'"}  # one period, which the latest record takes
      - scd:
          key: [product_id]
          time: _since
          order: modified_on
          surrogate: product_sk
          unknown: true

  gold.DimDate:
    description: The calendar, with a fiscal year from April
    grain: [date_key]
    stages:
      - date_dimension:
          from: "${calendar_from}"
          to: "${calendar_to}"
          fiscal_year_start: 4
          unknown: true
      - overwrite

  gold.FactSales:
    description: A row an order line, with its revenue in rupees at the rate of its day
    grain: [order_id, line_number]
    conserve: {sum: amount, by: [currency]}
    measures:
      revenue: {sql: sum(revenue), description: In rupees, format: "#,##0.00"}
      profit: {sql: sum(profit), description: Revenue less cost, format: "#,##0.00"}
      margin:
        sql: try_divide(MEASURE(profit), MEASURE(revenue))
        description: Profit as a share of revenue
        format: "0.00%"
      units: sum(quantity)
      orders: count(DISTINCT order_id)
      customers: {sql: count(DISTINCT customer_id), description: Those who bought}
      average_order_value:
        sql: try_divide(MEASURE(revenue), MEASURE(orders))
        description: Revenue an order
        format: "#,##0.00"
    stages:
      - read: {table: silver.orders}
      - lookup: {table: gold.DimDate, key: [order_date AS date], surrogate: date_key}
      - lookup:
          table: gold.DimCustomer
          key: [customer_id]
          as_of: order_date
          surrogate: customer_sk
      - lookup: {table: gold.DimProduct, key: [product_id], surrogate: product_sk, columns: [unit_cost]}
      - derive:
          amount: CAST(quantity * unit_price - discount AS decimal(16,2))
          revenue: CAST(round(amount * rate, 2) AS decimal(18,2))
          cost: CAST(quantity * unit_cost AS decimal(18,2))
          profit: revenue - cost
      - select: [order_id, line_number, date_key, customer_sk, product_sk, customer_id, order_date,
                 quantity, currency, amount, rate, revenue, cost, profit]
      - overwrite

  gold.daily_sales:
    description: Each day's sales
    grain: [order_date]
    conserve: {sum: revenue}
    stages:
      - sql: |
          SELECT order_date, count(DISTINCT order_id) AS orders, sum(quantity) AS units,
                 sum(revenue) AS revenue, sum(cost) AS cost, sum(profit) AS profit
          FROM gold.FactSales
          GROUP BY order_date
          ORDER BY order_date
      - overwrite

  gold.monthly_sales_by_country:
    description: By where the customer lived then; growth is NULL after a month with no revenue
    grain: [month, country]
    stages:
      - sql: |
          WITH months AS (
            SELECT CAST(date_trunc('month', order_date) AS date) AS month,
                   coalesce(country_name, 'Unknown') AS country,
                   sum(revenue) AS revenue, sum(cost) AS cost, sum(profit) AS profit,
                   sum(quantity) AS units,
                   count(DISTINCT order_id) AS orders,
                   count(DISTINCT f.customer_id) AS customers
            FROM gold.FactSales f
            JOIN gold.DimCustomer USING (customer_sk)
            GROUP BY ALL
          )
          SELECT m.*,
                 round(try_divide(100 * m.profit, m.revenue), 2) AS margin_percent,
                 round(m.revenue / m.orders, 2) AS average_order_value,
                 round(try_divide(100 * (m.revenue - p.revenue), p.revenue), 2) AS growth_percent
          FROM months m
          LEFT JOIN months p ON p.country = m.country AND p.month = add_months(m.month, -1)
          ORDER BY m.month, m.country
      - overwrite

  gold.top_products:
    description: The three products of each category with the most revenue
    grain: [category, place]
    stages:
      - sql: |
          SELECT category,
                 row_number() OVER (PARTITION BY category ORDER BY sum(revenue) DESC, product_id)
                   AS place,
                 product_id, product_name, sum(quantity) AS units, sum(revenue) AS revenue
          FROM gold.FactSales
          JOIN gold.DimProduct USING (product_sk)
          GROUP BY category, product_id, product_name
          QUALIFY place <= 3
          ORDER BY category, place
      - overwrite

  gold.customer_revenue:
    description: What each customer has bought, and the segment that it puts them in
    grain: [customer_id]
    conserve: {sum: revenue}
    stages:
      - read: {table: gold.FactSales}
      - aggregate:
          by: [customer_id]
          values:
            - count(DISTINCT order_id) AS orders
            - sum(revenue) AS revenue
            - max(order_date) AS last_order_date
      - lookup: {table: gold.DimCustomer, key: [customer_id], columns: [name, country_name]}
      - derive:
          segment: >-
            CASE WHEN revenue >= 200000 THEN 'High' WHEN revenue >= 50000 THEN 'Medium' ELSE 'Low' END
      - overwrite

  gold.reconciliation:
    description: The order lines of each day and currency, in silver and as the star's joins find them
    grain: [order_date, currency]
    stages:
      - sql: |
          WITH source AS (
            SELECT order_date, currency, count(*) AS source_lines,
                   sum(quantity * unit_price - discount) AS source_amount
            FROM silver.orders
            GROUP BY ALL
          ), target AS (
            SELECT d.date AS order_date, currency, count(*) AS target_lines,
                   sum(amount) AS target_amount
            FROM gold.FactSales
            JOIN gold.DimDate d USING (date_key)
            JOIN gold.DimCustomer USING (customer_sk)
            JOIN gold.DimProduct USING (product_sk)
            WHERE date_key <> -1
            GROUP BY ALL
          )
          SELECT *, CASE WHEN target_lines IS NULL THEN 'MISSING_IN_TARGET'
                         WHEN source_lines IS NULL THEN 'MISSING_IN_SOURCE'
                         WHEN source_lines = target_lines AND source_amount = target_amount
                           THEN 'MATCHED'
                         ELSE 'DIFFERENT' END AS status
          FROM source
          FULL OUTER JOIN target USING (order_date, currency)
      - overwrite

checks:
  source and target agree: (SELECT count(*) FROM gold.reconciliation WHERE status <> 'MATCHED') = 0
  the months add up to the facts: >-
    (SELECT sum(revenue) FROM gold.monthly_sales_by_country)
    <=> (SELECT sum(revenue) FROM gold.FactSales)
  every sale has a version of its customer:
    action: warn
    condition: (SELECT count(*) FROM gold.FactSales WHERE customer_sk = -1) = 0
