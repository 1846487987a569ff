NULL is a row but no value:
  given:
    bronze.payments: |
      merchant, amount
      Bakery,   1.00
      ,         2.00
      Garage,   3.00
  expect:
    silver.result: |
      row_count, filled
      3,         2

no rows give zeros:
  given:
    bronze.payments: merchant
  expect:
    silver.result: |
      row_count, filled
      0,         0
