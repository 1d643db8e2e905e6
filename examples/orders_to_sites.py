"""From an order log, through RFM and personas, to the sites nearest next quarter's revenue.

The recipes combine through plain tables, joined by customer id. It writes three reports into study/.
"""

import segmentr as sg
from segmentr import datasets


def study(orders, customers, homes, stores):
    """What each customer is worth, who they are, and where to open for them."""
    value = sg.rfm(orders)
    expected = value.forecast()["expected_spend"]

    people = customers.join(expected, on="customer_id", how="inner")
    personas = sg.personas(people, describe=["expected_spend"], value="expected_spend")

    demand = homes.merge(personas.customers[["customer_id", "segment", "expected_spend"]])
    sites = sg.sites(
        demand, 3, 1.5, weight="expected_spend", id="customer_id", segment="segment", existing=stores
    )
    return {"rfm": value, "personas": personas, "sites": sites}


if __name__ == "__main__":
    results = study(datasets.orders(), datasets.customers(), datasets.demand(), datasets.stores())
    for name, result in results.items():
        result.save(f"study/{name}", currency="GBP")
    print(results["sites"].sites[["name", "new_demand"]].round(), results["sites"].mix.round(2), sep="\n\n")
