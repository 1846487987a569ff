"""The sales tables against a computation in DuckDB: on the sample, then with later extracts."""

# suite: peers
# modes: default

import random
import shutil
from datetime import date, timedelta
from pathlib import Path

from pipelines import tables as t

SALES = t.SOURCE / "pipelines/sales"
DIMENSIONS = {
    "customer_sk": ("gold.DimCustomer", "customer_id", "valid_from"),
    "product_sk": ("gold.DimProduct", "product_id"),
}
dice = random.Random(4)


def some_day():
    return date(2024, 1, 1) + timedelta(dice.randrange(400))


def write_extract(name, load, rows):
    header = (SALES / f"sample/{name}.csv").read_text().split("\n")[0]
    Path(f"landing/{name}_{load}.csv").write_text("\n".join([header, *rows, ""]))


def write_load(load):
    """Each load brings customers and a product for which earlier orders were waiting."""
    places = ["india,pune", " USA,boise", "Uk,", "germany,ULM", "Narnia,Cair"]
    people = [f"C{n:02},person {n},P{n}@example.com" for n in range(10 * load, 10 * load + 12)]
    rows = [f"{person},{dice.choice(places)},{some_day() - timedelta(200)}" for person in people]
    write_extract("crm_customers", load, rows)
    rows = [f"{person},{dice.choice(places)},{some_day():%d/%m/%Y}" for person in people]
    write_extract("shop_customers", load, rows)
    write_extract("products", load, [f'P{7 + load:02},Lamp,furniture,"₹1,0{load}0.50",01/02/2024'])
    write_extract("exchange_rates", load, [f"2024-0{3 + load}-15,USD,8{load}.123456"])
    rows = []
    for number in range(400):
        price = dice.randrange(100, 300_000) / 100
        currency, price = dice.choice([("", f"₹{price:,.2f}"), ("usd", f"${price / 20:,.2f}")])
        modified = f"{some_day()} 0{load}:{number // 60:02}:{number % 60:02}"
        customer = dice.randint(10, 10 * load + 13)
        product = dice.choice([*range(1, 8 + load)] * 3 + [8 + load])
        rows.append(
            f"O-{dice.randrange(500)},{dice.randint(1, 2)},{some_day():%d/%m/%Y},"
            f'c{customer},P{product:02},{dice.randrange(9)},"{price}",'
            f"{dice.choice(['', '0.50'])},{currency},{modified}"
        )
    write_extract("orders", load, rows)


def check(day):
    t.run("sales", "lake", landing="landing", processing_date=day)
    tables = t.read_lake("lake", DIMENSIONS)
    countries = str(SALES / "countries.csv")
    peer = t.read_duckdb("sales.duckdb.sql", LANDING="landing", DAY=day, COUNTRIES=countries)
    t.assert_as_peer(tables, peer | {"gold.DimDate": t.calendar(4)})
    constant = t.constant_columns(tables, [name for name in peer if "Dim" not in name])
    assert constant == {"gold.reconciliation.status"}, constant


shutil.copytree(SALES / "sample", "landing", copy_function=shutil.copyfile)
Path("landing").chmod(0o700)
check("2024-12-31")
for load, day in enumerate(["2024-11-30", "2024-12-31", "2025-01-20"], 1):
    write_load(load)
    check(day)
