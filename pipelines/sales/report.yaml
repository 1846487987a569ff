# What `ingot report` shows.
report:
  figures:
    Revenue:
      unit: INR
      description: At the exchange rate of each order's day
      sql: SELECT MEASURE(revenue) FROM gold.FactSales
    Profit:
      unit: INR
      sql: SELECT MEASURE(profit) FROM gold.FactSales
    Margin: SELECT MEASURE(margin) FROM gold.FactSales
    Orders: SELECT MEASURE(orders) FROM gold.FactSales
    Buying customers: SELECT count(*) FROM gold.customer_revenue

  charts:
    Monthly revenue:
      description: By where the customer lived then
      type: stacked
      unit: INR
      series: country
      sql: |
        SELECT date_format(month, 'yyyy-MM') AS month, country, revenue
        FROM gold.monthly_sales_by_country ORDER BY 1, 2
    Daily revenue and profit:
      type: line
      unit: INR
      sql: SELECT order_date, revenue, profit FROM gold.daily_sales ORDER BY order_date
    Revenue by category:
      unit: INR
      sql: |
        SELECT category, MEASURE(revenue), MEASURE(profit)
        FROM gold.FactSales JOIN gold.DimProduct USING (product_sk)
        GROUP BY ALL ORDER BY 2 DESC, 1
    Revenue by customer segment:
      unit: INR
      sql: |
        SELECT segment, sum(revenue) AS revenue
        FROM gold.customer_revenue GROUP BY ALL ORDER BY 2 DESC, 1

  tables:
    Top products:
      unit: INR
      description: The three of each category with the most revenue
      sql: |
        SELECT category, place, product_name AS product, units, revenue
        FROM gold.top_products ORDER BY category, place
    Source against star:
      description: The order lines in silver, and as the star's joins find them
      sql: |
        SELECT currency, status, sum(source_lines) AS source_lines, sum(target_lines) AS target_lines,
               sum(source_amount) AS source_amount, sum(target_amount) AS target_amount
        FROM gold.reconciliation GROUP BY ALL ORDER BY currency, status
