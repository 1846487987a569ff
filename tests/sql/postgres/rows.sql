CREATE SCHEMA gold;
CREATE TABLE gold.sales (id bigint, region text, amount decimal(12,2), qty bigint, ratio double precision, day date, at timestamptz, paid boolean);
INSERT INTO gold.sales VALUES
    (1, 'north', 10.50, 3, 0.5, DATE '2024-01-31', '2024-01-31 23:30:00Z', true),
    (2, 'south', -2.25, -7, 2.5, DATE '2024-02-29', '2024-03-31 00:30:00.25Z', false),
    (3, 'north', 100.00, 2, -1.5, DATE '2024-03-31', '2024-03-30 23:00:00Z', NULL),
    (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (5, 'Émile''s straße', 0.05, 0, 1e20, DATE '2021-01-03', '2024-10-27 00:30:00Z', true),
    (6, ' a_b%c ', 7.00, 7, 0.00001, DATE '2024-10-27', '2024-10-27 01:30:00Z', false),
    (7, 'south', 33.33, 10, 3.5, DATE '1999-12-31', '1999-12-31 23:59:59.999999Z', true);
CREATE TABLE gold.regions (region text, boss text, since date);
INSERT INTO gold.regions VALUES ('north', 'Ann', DATE '2024-03-31'), ('south', 'Bo', DATE '2000-01-01'), ('west', NULL, NULL);
