# Orders in several currencies, and customers from two systems, to a star with reports in rupees.
pipeline: sales

params:
  landing:
    type: path
    default: sample
    description: A folder with the five kinds of extract
  processing_date:
    type: date
    default: 2024-12-31
    description: Orders dated after it wait in the quarantine
  calendar_from: {type: date, default: 2000-01-01, description: The date dimension's first day}
  calendar_to: {type: date, default: 2049-12-31, description: Its last day}
  rates_from:
    type: string
    choices: [csv, http]
    default: csv
    description: Where the exchange rates come from
  rates_url:
    type: string
    default: ""
    description: The first page of the rates API
  token_from:
    type: string
    default: ""
    description: The environment variable that holds that API's bearer token

lists:
  extracts:
    - name: crm_customers
      system: crm
      columns: [CustomerID, CustomerName, Email, Country, City, ModifiedDate]
    - name: shop_customers
      system: shop
      columns: [cust_no, full_name, mail, nation, town, last_update]
    - name: products
      system: erp
      columns: [product_id, product_name, category, unit_cost, modified_on]
    - name: orders
      system: shop
      columns: [order_id, line_number, order_date, customer_id, product_id, quantity, unit_price,
                discount, currency, modified_at]
    - name: exchange_rates
      system: treasury
      read_from: "${rates_from}"
      columns: [rate_date, currency, rate]

  # Where both systems changed a customer on one day, the higher priority stands.
  customer_systems:
    - name: crm
      priority: 2
      date_order: ymd
      columns: [CustomerID AS customer_id, CustomerName AS name, Email AS email, Country AS country,
                City AS city, ModifiedDate AS modified_on]
    - name: shop
      priority: 1
      date_order: dmy
      columns: [cust_no AS customer_id, full_name AS name, mail AS email, nation AS country,
                town AS city, last_update AS modified_on]

for_each:
  - list: extracts
    as: extract
    defaults: {read_from: csv}
    tables:
      "bronze.${extract.name}":
        description: "The ${extract.name} extracts, as they arrived"
        stages:
          - switch: "${extract.read_from}"
            cases:
              csv:
                read_csv:
                  path: "${landing}/${extract.name}*.csv"
                  columns: "${extract.columns}"
                  copies: skip
              http:
                read_http:
                  url: "${rates_url}"
                  token_from: "${token_from}"
                  records: rates
                  next: next
                  columns: "${extract.columns}"
                  watermark: rate_date
                  lookback: 366d
          - audit: {source_system: "${extract.system}"}
          - append

  - list: customer_systems
    as: system
    tables:
      "silver.${system.name}_customers":
        description: "Each day's last change to a customer in the ${system.name}, under our names"
        grain: [customer_id, modified_on]
        stages:
          - read: {table: "bronze.${system.name}_customers", rows: new}
          - select: "${system.columns}"
          - cast: {columns: {modified_on: date}, date_order: "${system.date_order}"}
          - lookup:
              table: reference.countries
              key: [upper(trim(country)) AS spelling]
              columns: [country_code, country_name]
          - expect: {unknown_country: country_code IS NOT NULL}
          - select:
              - upper(trim(customer_id)) AS customer_id
              - initcap(trim(name)) AS name
              - lower(trim(email)) AS email
              - coalesce(initcap(trim(city)), 'Unknown') AS city
              - country_code
              - country_name
              - modified_on
              - ${system.priority} AS _priority
          - merge: {key: [customer_id, modified_on], order: modified_on}

tables:
  bronze.countries:
    description: The reference file, as it arrived
    stages:
      - read_csv:
          path: countries.csv
          columns: [spelling, country_code, country_name]
          rewritten: replace
      - audit: {source_system: reference}
      - append

  reference.countries:
    description: The country that each spelling means
    grain: [spelling]
    stages:
      - read: {table: bronze.countries, rows: new}
      - select: [upper(trim(spelling)) AS spelling, country_code, country_name]
      - dedupe: {key: [spelling]}
      - merge: {key: [spelling]}

  silver.customers:
    description: Each customer's latest record, from either system
    grain: [customer_id]
    stages:
      - union: [silver.crm_customers, silver.shop_customers]
      - dedupe: {key: [customer_id], order: [modified_on, _priority]}
      - select: ["* EXCEPT (_priority)"]
      - overwrite

  silver.products:
    description: Each product's latest record; costs are in rupees
    grain: [product_id]
    stages:
      - read: {table: bronze.products, rows: new}
      - cast:
          columns: {unit_cost: "decimal(12,2)", modified_on: date}
          decimal_mark: "."
          date_order: dmy
      - expect: {negative_unit_cost: unit_cost >= 0, null_modified_on: modified_on IS NOT NULL}
      - select:
          - upper(trim(product_id)) AS product_id
          - trim(product_name) AS product_name
          - coalesce(initcap(trim(category)), 'Other') AS category
          - unit_cost
          - modified_on
      - merge: {key: [product_id], order: modified_on}

  silver.exchange_rates:
    description: Rupees for one unit of a currency, from each rate's date until the next
    grain: [currency, valid_from]
    stages:
      - read: {table: bronze.exchange_rates, rows: new}
      - cast: {columns: {rate_date: date, rate: "decimal(12,6)"}, decimal_mark: "."}
      - expect: {rate_not_positive: rate > 0}
      - select: [upper(trim(currency)) AS currency, rate, rate_date]
      - scd: {key: [currency], time: rate_date}

  silver.orders:
    description: The latest valid record of each order line
    grain: [order_id, line_number]
    stages:
      - read: {table: bronze.orders, rows: new}
      - cast:
          columns:
            line_number: int
            order_date: date
            quantity: int
            unit_price: decimal(12,2)
            discount: decimal(12,2)
            modified_at: timestamp
          currency: {unit_price: drop, discount: drop} # the column `currency` has it
          decimal_mark: "."
          date_order: dmy
      - select:
          - upper(trim(order_id)) AS order_id
          - line_number
          - order_date
          - upper(trim(customer_id)) AS customer_id
          - upper(trim(product_id)) AS product_id
          - quantity
          - unit_price
          - coalesce(discount, 0.00) AS discount
          - coalesce(upper(trim(currency)), 'INR') AS currency
          - modified_at
      - lookup: {table: silver.exchange_rates, key: [currency], as_of: order_date, columns: [rate]}
      - expect:
          null_order_date: order_date IS NOT NULL
          future_order_date: order_date <= :processing_date
          quantity_not_positive: quantity > 0
          price_not_positive: unit_price > 0
          null_modified_at: modified_at IS NOT NULL
          orphan_customer: customer_id IN (SELECT customer_id FROM silver.customers)
          orphan_product: product_id IN (SELECT product_id FROM silver.products)
          no_exchange_rate: rate IS NOT NULL
      - merge: {key: [order_id, line_number], order: modified_at}

include: [star.yaml, report.yaml, access.yaml]
