each load replaces the table, without the NULLs:
  loads:
    - given:
        bronze.payments: |
          merchant, amount
          Bakery,   1.00
          ,         2.00
      expect:
        silver.result: |
          merchant, amount
          Bakery,   1.00
    - given:
        bronze.payments: |
          merchant, amount
          Garage,   3.00
      expect:
        silver.result: |
          merchant, amount
          Garage,   3.00
