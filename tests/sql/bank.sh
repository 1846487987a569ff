# Sourced by the transcripts: `q` runs statements, on a lake with two small tables.
q() { ingot sql --format csv "$@"; }

q "CREATE TABLE silver.accounts (id int, Name string, region string);
   INSERT INTO silver.accounts VALUES (1, 'Ada', 'north'), (2, 'Bo', 'south'), (3, 'Cy', NULL);
   CREATE TABLE silver.payments (id int, account int, amount decimal(9,2), date date);
   INSERT INTO silver.payments VALUES
     (10, 1, 5.00, '2024-01-01'), (11, 1, 7.50, '2024-01-03'),
     (12, 2, 1.25, '2024-01-02'), (13, NULL, 4.00, '2024-02-01')" >/dev/null
