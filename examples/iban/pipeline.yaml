pipeline: iban
plugins: [.]
tables:
  bronze.payees:
    stages:
      - read_csv: {path: payees.csv, columns: [payee, account]}
      - append
  silver.payees:
    stages:
      - read: {table: bronze.payees, rows: new}
      - iban: account
      - append
