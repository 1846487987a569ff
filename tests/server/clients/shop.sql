-- What the roles of shop.yaml see: admin in the database ingot, and analyst in the database seen.
ALTER ROLE ingot SET timezone = 'UTC';
CREATE DATABASE seen;
\c seen
DROP SCHEMA public;
CREATE SCHEMA gold;
CREATE TABLE gold.store (store_id bigint PRIMARY KEY, tax_id text, code text, region text, "Floor Area" bigint);
INSERT INTO gold.store VALUES (1, 'DE1', 'a', 'north', 120), (2, 'DE2', 'b', 'south', 80);
CREATE TABLE gold.sales (
    day date, line bigint, store_id bigint REFERENCES gold.store, amount numeric(12, 2) NOT NULL,
    total numeric(38, 10), weight double precision, paid boolean, note text, sold_at timestamptz,
    receipt bytea, tags json, PRIMARY KEY (line, day));
INSERT INTO gold.sales VALUES
    ('2024-02-29', 1, 1, 1234567890.12, 1234567890123456789012345678.0123456789, 0.1, true,
     'Grüße, "€"', '2024-02-29 23:59:59.123456Z', '\x00ff10', '["a","b c"]'),
    ('1999-12-31', 9223372036854775807, 2, -0.05, -0.0000000001, -1.5e300, false, '',
     '1969-12-31 00:00:00Z', '\x7f', '[]'),
    ('2024-03-01', 3, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
COMMENT ON TABLE gold.sales IS 'One row for each line of a receipt';
COMMENT ON COLUMN gold.sales.amount IS 'With tax';
COMMENT ON COLUMN gold.store.code IS 'As on the door';

CREATE DATABASE ingot TEMPLATE seen;
SET session_replication_role = replica;
ALTER TABLE gold.store DROP COLUMN tax_id;
DELETE FROM gold.store WHERE region <> 'north';
UPDATE gold.store SET code = '***';

\c ingot
ALTER TABLE gold.store ADD UNIQUE (code);
CREATE VIEW gold.paid AS SELECT line, amount FROM gold.sales WHERE paid;
COMMENT ON VIEW gold.paid IS 'What has been paid';
COMMENT ON COLUMN gold.paid.amount IS 'With tax';
CREATE SCHEMA silver;
CREATE TABLE silver.order (code text REFERENCES gold.store (code));
INSERT INTO silver.order VALUES ('a');
