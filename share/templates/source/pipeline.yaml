pipeline: NAME
plugins: [.]
params:
  rows: {type: int, default: 10}
tables:
  bronze.numbers:
    stages:
      - NAME: {rows: "${rows}"}
      - overwrite
