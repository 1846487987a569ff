# A retail bank's warehouse: eight sources → bronze → silver → ods → gold star → platinum reports.
pipeline: bank
lake: "${environment}_banking"

params:
  landing:
    type: path
    default: sample
    description: Holds a folder of CSV extracts for each source
  processing_date:
    type: date
    default: 2024-12-31
    description: The date as of which the reports stand
  from_date:
    type: date
    default: 2024-01-01
    description: The first day of the reporting period
  calendar_from: {type: date, default: 2000-01-01, description: The date dimension's first day}
  calendar_to: {type: date, default: 2049-12-31, description: Its last day}
  environment:
    type: string
    choices: [dev, prod]
    default: dev
  read_from:
    type: string
    choices: [csv, database, generator]
    default: csv
    description: Where the extracts come from
  database:
    type: string
    default: DSN=core_banking
    description: The ODBC connection string of a database with a table for each source
  password_from:
    type: string
    default: ""
    description: The environment variable that holds the database's password
  lookback:
    type: string
    default: 3d
    description: How long after its source_modified_at a row may reach the database
  transactions:
    type: int
    default: 100000
    description: The transactions a year of the generator's bank

environments:
  dev: {environment: dev}
  prod: {environment: prod}

models: [models]

include:
  - sources.yaml
  - layers/bronze.yaml
  - layers/silver.yaml
  - layers/ods.yaml
  - layers/gold.yaml
  - layers/platinum.yaml
  - checks.yaml
  - report.yaml
  - access.yaml
