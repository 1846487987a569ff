the sample is cleansed:
  params: &year {calendar_from: 2024-01-01, calendar_to: 2025-01-31}
  expect:
    silver.customers: |
      customer_id, name,           city,    country_code
      C01,         Meera Iyer,     Chennai, IN
      C02,         Arjun Bedi,     Leeds,   GB
      C03,         Dana Whitlock,  Seattle, US
      C04,         Oliver Penhale, Unknown, GB
      C05,         Jürgen Falk,    Köln,    DE
      C06,         Farah Qureshi,  Lucknow, IN
      C07,         Ravi Menon,     Kochi,   IN
    silver.orders: 15
  rejected:
    silver.orders: |
      order_id, _rejection_reason
      O-114,    orphan_customer
      O-115,    orphan_product
      O-116,    future_order_date
      O-117,    quantity_not_positive
      O-118,    invalid_order_date
      O-119,    no_exchange_rate

# P04 costs ₹890 and P07 ₹35. A dollar is ₹83.215 in January and ₹82.9675 in February.
months are in rupees, and growth is on the calendar month before:
  params: *year
  given:
    bronze.orders: |
      order_id, line_number, order_date, customer_id, product_id, quantity, unit_price,  currency, modified_at
      O1,       1,           31/01/2024, C01,         P04,        2,        "₹2,500.50", ,         2024-01-31 09:00:00
      O2,       1,           01/02/2024, C01,         P04,        1,        $100,        USD,      2024-02-01 09:00:00
      O3,       1,           02/02/2024, C06,         P07,        1,        ₹50,         INR,      2024-02-02 09:00:00
      O4,       1,           01/04/2024, C06,         P07,        1,        ₹70,         INR,      2024-04-01 09:00:00
  expect:
    gold.monthly_sales_by_country: |
      month,      country, revenue, cost, margin_percent, customers, average_order_value, growth_percent
      2024-01-01, India,   5001.00, 1780, 64.41,          1,         5001.00,
      2024-02-01, India,   8346.75, 925,  88.92,          2,         4173.38,             66.90
      2024-04-01, India,   70.00,   35,   50.00,          1,         70.00,

an order leaves the quarantine when its product arrives or its day comes:
  params: *year
  loads:
    - given:
        bronze.products: |
          product_id, unit_cost, modified_on
          P1,         1.00,      01/01/2024
        bronze.orders: |
          order_id, line_number, order_date, customer_id, product_id, quantity, unit_price, modified_at
          O1,       1,           01/03/2024, C01,         P2,         1,        5.00,       2024-03-01 09:00:00
          O2,       1,           01/01/2025, C01,         P1,         1,        5.00,       2024-03-01 09:00:00
      expect: {gold.FactSales: 0}
      rejected: {silver.orders: 2}
    - given:
        bronze.products: |
          product_id, unit_cost, modified_on
          P2,         2.00,      01/01/2024
      expect: {gold.FactSales: 1}
    - params: {processing_date: 2025-01-01}
      expect: {gold.FactSales: 2}
      rejected: {silver.orders: 0}
