text is measured, and NULL stays NULL:
  given:
    bronze.payments: |
      merchant, amount
      Bakery,   1.00
      "",       2.00
      ,         3.00
  expect:
    silver.result: |
      amount, length
      1.00,   6
      2.00,   0
      3.00,
