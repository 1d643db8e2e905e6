import pytest

HEADER = "customer,order,date,item,amount"


def orders(totals, items="xyz"):
    return [f"a,{n},2024-01-01,{item},{total}" for n, total in enumerate(totals) for item in items]


def test_identical_lines_are_summed_and_noted(read, figures):
    log = read(HEADER, *orders([10.05], "xx"))
    assert figures(log) == {"a": (0, 1, 20.10)}
    assert "One line is identical" in str(log.receipt)


def test_a_total_repeated_on_lines_counts_once(read, figures, aside):
    log = read(HEADER, *orders(range(1, 21)), "a,0,2024-01-05,x,-0.5", "a,0,2024-01-06,x,-0.5")
    assert figures(log) == {"a": (5, 19, 209)}
    assert aside(log)["repeated_total"][:2] == (40, 420)
    assert log.columns.order_totals


@pytest.mark.parametrize(
    ("lines", "total"),
    [
        pytest.param(orders([5, 6]), 33, id="too few orders"),
        pytest.param(orders([9.5] * 20), 570, id="one price for everything"),
        pytest.param(orders(range(1, 21), "xx"), 420, id="lines that do not differ"),
        pytest.param([*orders(range(1, 21)), *orders([99] * 10, "w")], 1620, id="half of the orders"),
    ],
)
def test_equal_amounts_that_are_no_total(read, figures, lines, total):
    assert figures(read(HEADER, *lines))["a"][2] == total


@pytest.mark.parametrize(("name", "count", "total"), [("Order Total", 2, 3), ("line_total", 20, 630)])
def test_the_columns_name_can_settle_it(read, figures, name, count, total):
    assert figures(read(HEADER.replace("amount", name), *orders(range(1, count + 1))))["a"][2] == total


def test_the_option_and_an_earlier_log_override_the_data(read, figures):
    assert figures(read(HEADER, *orders(range(1, 21)), order_totals=False))["a"][2] == 630
    earlier = read(HEADER, *orders([5]), order_totals=True)
    assert figures(read(HEADER, *orders([7]), like=earlier.columns))["a"][2] == 7


def test_an_orders_refund_repeated_beside_line_amounts_is_taken_once(read, figures):
    log = read(HEADER + ",refund", "a,1,2024-01-01,x,10,4", "a,1,2024-01-01,y,20,4", "a,2,2024-01-01,x,10,")
    assert figures(log) == {"a": (0, 2, 36)}
