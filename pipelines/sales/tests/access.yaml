a country's manager sees its customers and their orders, and an analyst no address:
  params: {calendar_from: 2024-01-01, calendar_to: 2025-01-31}
  loads:
    - given:
        bronze.crm_customers: |
          CustomerID, CustomerName, Email,           Country, ModifiedDate
          C1,         Ada,          ada@example.com, India,   2024-01-01
          C2,         Bo,           bo@example.org,  Germany, 2024-01-01
        bronze.shop_customers: |
          cust_no
        bronze.orders: |
          order_id, line_number, order_date, customer_id, product_id, quantity, unit_price, modified_at
          O1,       1,           01/03/2024, C1,          P04,        2,        5.00,       2024-03-01 09:00:00
          O2,       1,           01/03/2024, C2,          P04,        1,        7.00,       2024-03-01 09:00:00
      role: country_manager
      attributes: {country: IN}
      expect:
        gold.DimCustomer: |
          customer_id, email
          C1,          ***@example.com
        SELECT MEASURE(revenue) AS revenue FROM gold.FactSales: |
          revenue
          10.00
      denied: [gold.daily_sales, silver.customers]
    - role: analyst
      expect: {gold.FactSales: 2}
      denied: [SELECT email FROM gold.DimCustomer]
