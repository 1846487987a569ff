pipeline: NAME
plugins: [.]
tables:
  bronze.payments:
    stages:
      - values:
          columns: {merchant: string, amount: "decimal(12,2)"}
          rows: [[Bakery, 4.20], [Garage, 310.00]]
      - overwrite
  silver.result:
    stages:
      - read: {table: bronze.payments}
      - NAME: merchant
