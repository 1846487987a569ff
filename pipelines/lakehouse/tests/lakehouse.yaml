the sample:
  expect:
    gold.fact_daily_transactions: |
      transaction_date, total_transactions, total_amount, avg_amount,  total_debits, total_credits
      2024-05-27,       3,                  18736.25,     6245.416667, 486.25,       18250.00
      2024-05-28,       2,                  9099.99,      4549.995,    9099.99,      0
      2024-05-29,       2,                  9900.50,      4950.25,     500.00,       9400.50
      2024-05-30,       2,                  161.50,       80.75,       0,            149.50
    gold.fact_customer_transactions: |
      customer_sk, account_id, transaction_count, total_spend
      1,           A-11,       2,                 18671.35
      2,           A-12,       2,                 9465.40
      3,           A-13,       2,                 7812.00
      4,           A-14,       2,                 1449.49
      ,            A-19,       1,                 500.00
    gold.dim_customer: |
      customer_sk, name,           email,                      city
      1,           Ayanda Dlamini, ayanda.dlamini@example.com, Durban
      2,           Pieter Du Toit, pieter@example.org,         Cape Town
      3,           Zoë Naidoo,     zoe@example.net,            Gqeberha
      4,           Kagiso Molefe,  kagiso@example.com,         Pretoria
      5,           Renée Fortuin,  renee@example.org,          Paarl

a record is quarantined for the first rule that it breaks:
  given:
    bronze.raw_transactions: |
      transaction_id, amount, timestamp
      T1,             10.50,  2024-03-01 09:00:00
      T2,             ten,    never
      ,               1.00,   2024-02-30 09:00:00
      ,               ,       2024-03-01 09:00:00
      T5,             ,
      T6,             -0.01,
      T7,             0,      2024-03-01 09:00:00
      T8,             2.00,
  expect: {silver.transactions: 1}
  rejected:
    silver.transactions: |
      transaction_id, amount, _rejection_reason
      T2,             ten,    invalid_amount
      ,               1.00,   invalid_timestamp
      ,               ,       null_transaction_id
      T5,             ,       null_amount
      T6,             -0.01,  negative_amount
      T7,             0,      zero_amount
      T8,             2.00,   null_timestamp

the last valid arrival stands, and gold follows it:
  loads:
    - given:
        bronze.raw_transactions: |
          transaction_id, amount, timestamp
          T1,             10.00,  2024-03-01 09:00:00
          T2,             20.00,  2024-03-02 09:00:00
    - given:
        bronze.raw_transactions: |
          transaction_id, amount, timestamp
          T1,             11.00,  2024-03-01 09:00:00
          T1,             12.00,  2024-03-02 09:00:00
          T2,             -1.00,  2024-03-02 09:00:00
      expect:
        gold.fact_daily_transactions: |
          transaction_date, total_transactions, total_amount
          2024-03-02,       2,                  32.00

a new address starts a version, and a new phone number does not:
  loads:
    - now: 2024-03-01 06:00:00
      given:
        bronze.raw_customers: |
          customer_id, phone, address,     city
          A,           111,   1 Hill Road, paarl
          B,           222,   2 Dune Way,  george
    - now: 2024-04-01 06:00:00
      given:
        bronze.raw_customers: |
          customer_id, phone, address,    city
          A,           111,   9 Bay Road, durban
          B,           333,   2 Dune Way, GEORGE
      expect:
        gold.dim_customer_history: |
          customer_id, address,     city,   valid_from,          valid_to,            is_current
          A,           1 Hill Road, Paarl,  2024-03-01 06:00:00, 2024-04-01 06:00:00, false
          A,           9 Bay Road,  Durban, 2024-04-01 06:00:00, ,                    true
          B,           2 Dune Way,  George, 2024-03-01 06:00:00, ,                    true

an empty bronze fails the run:
  given:
    bronze.raw_transactions: |
      transaction_id, amount
  fails: bronze has rows
